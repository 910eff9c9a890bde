<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-warpchalk-recording">
    <comment>warpchalk recording</comment>
    <icon name="warpchalk"/>
    <glob pattern="*.chalk"/>
  </mime-type>
  <mime-type type="application/x-warpchalk-lecture">
    <comment>warpchalk lecture</comment>
    <sub-class-of type="text/plain"/>
    <icon name="warpchalk"/>
    <glob pattern="*.lecture"/>
  </mime-type>
</mime-info>
