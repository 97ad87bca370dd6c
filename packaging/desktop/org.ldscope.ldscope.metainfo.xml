<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.ldscope.ldscope</id>
  <name>ldscope</name>
  <summary>Find out why native Python modules fail to load</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Point ldscope at a Python environment, a wheel or a binary. Without running any of it, ldscope replays the
      Linux, macOS or Windows loader, and says what fails, why, which package is at fault and what to do.
    </p>
    <ul>
      <li>Browse the graph of libraries, and search their symbols</li>
      <li>Compare a working environment with a broken one</li>
      <li>Paste an error message or a build log to get its cause</li>
      <li>Find the archive members that a static link dropped</li>
    </ul>
  </description>
  <launchable type="desktop-id">ldscope.desktop</launchable>
  <provides>
    <binary>ldscope</binary>
    <binary>ldscope-gui</binary>
    <mediatype>application/x-ldscope-snapshot</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
