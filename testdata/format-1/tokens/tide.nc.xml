<?xml version="1.0" encoding="UTF-8"?>
<gmd:MD_Metadata xmlns:gmd="http://www.isotc211.org/2005/gmd" xmlns:gco="http://www.isotc211.org/2005/gco">
  <gmd:fileIdentifier><gco:CharacterString>tide</gco:CharacterString></gmd:fileIdentifier>
  <gmd:dateStamp><gco:Date>2024-01-01</gco:Date></gmd:dateStamp>
</gmd:MD_Metadata>
