<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-ldscope-snapshot">
    <comment>ldscope snapshot</comment>
    <icon name="ldscope"/>
    <magic priority="50">
      <match type="string" offset="0" value="\211ldscope\r\n\032\n"/>
    </magic>
    <glob pattern="*.ldscope"/>
  </mime-type>
</mime-info>
