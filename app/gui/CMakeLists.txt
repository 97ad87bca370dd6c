find_package(Qt6 6.5 REQUIRED COMPONENTS Widgets Svg)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GRAPHVIZ REQUIRED IMPORTED_TARGET libgvc)
find_library(GRAPHVIZ_DOT_LAYOUT gvplugin_dot_layout HINTS ${GRAPHVIZ_LIBDIR} PATH_SUFFIXES graphviz REQUIRED)
find_package(KF6SyntaxHighlighting QUIET)

include(../Folders.cmake)

# A header with Q_OBJECT needs nothing more. A .cpp file with it ends with #include "NAME.moc".
add_library(ldscope_gui ${LDSCOPE_LIBRARY_TYPE})
ldscope_order_folders(ldscope_gui
  base          # colours, style, settings, background work, and places to link to
  widgets       # the parts that pages are made of
  frame         # the window, what it has open, and what a page is
  "graph learn" # pages with parts that other pages use
  "binary compare explain fix layout link problems run start symbols whatif"
  launch)       # the list of pages, and the command line
set_target_properties(ldscope_gui PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
target_link_libraries(ldscope_gui PUBLIC ldscope_options Qt6::Widgets Qt6::Svg
  PRIVATE PkgConfig::GRAPHVIZ ${GRAPHVIZ_DOT_LAYOUT})
target_precompile_headers(ldscope_gui PRIVATE ${LDSCOPE_COMMON_HEADERS}
  <QAbstractItemModel> <QAction> <QApplication> <QBoxLayout> <QComboBox> <QHeaderView> <QKeyEvent> <QLabel>
  <QLineEdit> <QListView> <QMenu> <QPainter> <QPushButton> <QSplitter> <QStackedWidget> <QStyledItemDelegate>
  <QTextBrowser> <QTimer> <QTreeView>)

if(KF6SyntaxHighlighting_FOUND)
  target_link_libraries(ldscope_gui PRIVATE KF6::SyntaxHighlighting)
  target_compile_definitions(ldscope_gui PRIVATE LDSCOPE_HIGHLIGHTING)
elseif(LDSCOPE_REQUIRE_HIGHLIGHTING)
  message(FATAL_ERROR "KDE Syntax Highlighting for Qt 6 was not found. Set KF6SyntaxHighlighting_DIR.")
else()
  message(WARNING "KDE Syntax Highlighting for Qt 6 was not found: the explorer will show C++ without colours.")
endif()

# resources/icons/graph.svg becomes :/icons/graph.svg, and likewise :/lessons/.
file(GLOB_RECURSE resources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/resources/icons/* ${PROJECT_SOURCE_DIR}/resources/lessons/*)
qt_add_resources(ldscope_gui explorer PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources})

add_executable(ldscope-gui main.cpp)
target_link_libraries(ldscope-gui PRIVATE ldscope_gui)
target_compile_definitions(ldscope-gui PRIVATE LDSCOPE_VERSION="${PROJECT_VERSION}")
# Graphviz keeps its layout plugin in a folder that the loader does not search.
set_target_properties(ldscope-gui PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ldscope-gui COMPONENT gui)
