<?xml version="1.0" encoding="UTF-8"?>
<!-- An invented, schema-valid record as bare as those of THREDDS 5, in a default namespace. -->
<i:MI_Metadata xmlns:i="http://www.isotc211.org/2005/gmi" xmlns="http://www.isotc211.org/2005/gmd"
    xmlns:c="http://www.isotc211.org/2005/gco" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <fileIdentifier c:nilReason="missing"/>
  <contact c:nilReason="unknown"/>
  <dateStamp><c:Date xsi:nil="true"/></dateStamp>
  <identificationInfo>
    <MD_DataIdentification>
      <citation c:nilReason="missing"/>
      <abstract c:nilReason="missing"/>
      <language><c:CharacterString>eng</c:CharacterString></language>
    </MD_DataIdentification>
  </identificationInfo>
  <contentInfo>
    <i:MI_CoverageDescription>
      <attributeDescription c:nilReason="unknown"/>
      <contentType c:nilReason="unknown"/>
      <i:rangeElementDescription c:nilReason="unknown"/>
    </i:MI_CoverageDescription>
  </contentInfo>
  <i:acquisitionInformation c:nilReason="unknown"/>
</i:MI_Metadata>
