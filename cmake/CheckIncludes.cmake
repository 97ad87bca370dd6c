# A script for `cmake -P`. Fails if one of FILES includes a header of the project that is in none of FOLDERS.
list(JOIN FOLDERS "|" allowed)
foreach(file IN LISTS FILES)
  file(STRINGS ${file} includes REGEX "^#include \"")
  list(FILTER includes EXCLUDE REGEX "\"(${allowed})/|\\.(inc|moc)\"")
  foreach(include IN LISTS includes)
    message(SEND_ERROR "${file}: ${include} reaches a layer that this one does not use")
  endforeach()
endforeach()
