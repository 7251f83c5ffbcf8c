<?xml version="1.0" encoding="UTF-8"?>
<!-- An invented, schema-valid record, spelt in ways that a careless writer would change. -->
<gmd:MD_Metadata xmlns:gmd="http://www.isotc211.org/2005/gmd" xmlns:gco="http://www.isotc211.org/2005/gco"
    xmlns:gmx="http://www.isotc211.org/2005/gmx" xmlns:gml="http://www.opengis.net/gml/3.2"
    xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" uuid='b7'>
  <gmd:fileIdentifier><gco:CharacterString>buoy/7</gco:CharacterString></gmd:fileIdentifier>
  <gmd:contact>
    <gmd:CI_ResponsibleParty>
      <gmd:individualName gco:nilReason="withheld"/>
      <gmd:organisationName><gco:CharacterString>Baie &amp; Caf&#xE9; Lab</gco:CharacterString></gmd:organisationName>
      <gmd:contactInfo gco:nilReason="missing"/>
      <gmd:role><gmd:CI_RoleCode codeList="#roles" codeListValue="author">author</gmd:CI_RoleCode></gmd:role>
    </gmd:CI_ResponsibleParty>
  </gmd:contact>
  <gmd:dateStamp><gco:Date>2024-03-01+02:00</gco:Date></gmd:dateStamp>
  <gmd:identificationInfo>
    <gmd:MD_DataIdentification>
      <gmd:citation>
        <gmd:CI_Citation>
          <gmd:title>
            <gco:CharacterString>Température at Buoy 7</gco:CharacterString>
          </gmd:title>
          <gmd:date gco:nilReason="unknown"/>
          <gmd:editionDate/>
        </gmd:CI_Citation>
      </gmd:citation>
      <gmd:abstract><gco:CharacterString><![CDATA[Depth < 5 m]]></gco:CharacterString></gmd:abstract>
      <gmd:purpose/>
      <gmd:descriptiveKeywords>
        <gmd:MD_Keywords>
          <gmd:keyword><gco:CharacterString>ocean</gco:CharacterString></gmd:keyword>
          <gmd:keyword><gmx:Anchor xlink:href="http://example.org/sst" xlink:title="two
lines&#10;">sst</gmx:Anchor></gmd:keyword>
          <gmd:keyword><gco:CharacterString>draft</gco:CharacterString></gmd:keyword>
        </gmd:MD_Keywords>
      </gmd:descriptiveKeywords>
      <gmd:language><gco:CharacterString>eng</gco:CharacterString></gmd:language>
      <gmd:extent>
        <gmd:EX_Extent>
          <gmd:geographicElement>
            <gmd:EX_GeographicBoundingBox>
              <gmd:westBoundLongitude><gco:Decimal>-70.5</gco:Decimal></gmd:westBoundLongitude>
              <gmd:eastBoundLongitude><gco:Decimal>-70</gco:Decimal></gmd:eastBoundLongitude>
              <gmd:southBoundLatitude><gco:Decimal>41</gco:Decimal></gmd:southBoundLatitude>
              <gmd:northBoundLatitude gco:nilReason="unknown"/>
            </gmd:EX_GeographicBoundingBox>
          </gmd:geographicElement>
          <gmd:temporalElement>
            <gmd:EX_TemporalExtent>
              <gmd:extent>
                <gml:TimePeriod gml:id="t1">
                  <gml:beginPosition>2020-01-01</gml:beginPosition>
                  <gml:endPosition indeterminatePosition="now"/>
                </gml:TimePeriod>
              </gmd:extent>
            </gmd:EX_TemporalExtent>
          </gmd:temporalElement>
        </gmd:EX_Extent>
      </gmd:extent>
    </gmd:MD_DataIdentification>
  </gmd:identificationInfo>
</gmd:MD_Metadata>
