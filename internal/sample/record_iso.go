package sample

// isoRecord writes ISO 19139 and its extensions, in the order of the schema.
func (f form) isoRecord(variables []variable) string {
	root, coverage := "gmd:MD_Metadata", "gmd:MD_CoverageDescription"
	standard, location := "ISO 19115:2003/19139", nsGMD+" http://www.isotc211.org/2005/gmd/gmd.xsd"
	switch f.schema {
	case ISO19115_2:
		root, coverage = "gmi:MI_Metadata"+xmlnsGMI, "gmi:MI_CoverageDescription"
		standard, location = "ISO 19115-2:2009(E)", nsGMI+" http://www.isotc211.org/2005/gmi/gmi.xsd"
	case NationalProfile:
		root = `che:CHE_MD_Metadata xmlns:che="http://www.geocat.ch/2008/che" gco:isoType="gmd:MD_Metadata"`
	}
	root += xmlnsXSI + xmlnsGMD + xmlnsGCO + when(f.links, xmlnsSRV) + xmlnsGML + xmlnsXLink + ` xsi:schemaLocation="` + location + `"`

	identifier := textOrMissing("gmd:fileIdentifier", "${identifier}", f.noIdentifier)
	if f.brief {
		return nest(root, identifier, nest("gmd:identificationInfo > gmd:MD_DataIdentification", f.citation()))
	}
	stamp, periodID := "gco:DateTime", "period"
	if f.ncISO {
		stamp, periodID = "gco:Date", "${documentID}"
	}
	return nest(root,
		identifier,
		text("gmd:language", "eng"),
		when(f.parent, text("gmd:parentIdentifier", "${parent}")),
		contact("gmd:contact"),
		leaf("gmd:dateStamp > "+stamp, "${stamp}"),
		text("gmd:metadataStandardName", standard),
		f.dataIdentification(variables, periodID),
		when(f.links, f.opendapIdentification()),
		nest("gmd:contentInfo > "+coverage,
			`<gmd:attributeDescription gco:nilReason="unknown"/>`,
			`<gmd:contentType gco:nilReason="unknown"/>`,
			eachVariable(variables, band)),
		when(f.links, nest("gmd:distributionInfo > gmd:MD_Distribution > gmd:transferOptions > gmd:MD_DigitalTransferOptions",
			onlineResource("gmd:onLine", "fileServer", "WWW:DOWNLOAD"))),
		when(f.ncISO, nest("gmd:metadataMaintenance > gmd:MD_MaintenanceInformation",
			`<gmd:maintenanceAndUpdateFrequency gco:nilReason="unknown"/>`,
			text("gmd:maintenanceNote", "This record was translated from NcML using UnidataDD2MI.xsl Version 2.3.4. (${translated})"))))
}

func (f form) dataIdentification(variables []variable, periodID string) string {
	return nest(`gmd:identificationInfo > gmd:MD_DataIdentification id="DataIdentification"`,
		f.citation(),
		text("gmd:abstract", "${abstract}"),
		nest("gmd:descriptiveKeywords > gmd:MD_Keywords",
			text("gmd:keyword", "Oceans &gt; ${keyword}"),
			eachVariable(variables, func(v variable) string { return text("gmd:keyword", v.standardName) })),
		text("gmd:language", "eng"),
		leaf("gmd:topicCategory > gmd:MD_TopicCategoryCode", "oceans"),
		nest("gmd:extent > gmd:EX_Extent", boundingBox("gmd"), timePeriod("gmd", periodID)))
}

// opendapIdentification brings a second generated gml:id, as on a real server.
func (f form) opendapIdentification() string {
	return nest(`gmd:identificationInfo > srv:SV_ServiceIdentification id="OPeNDAP"`,
		f.citation(),
		text("gmd:abstract", "${abstract}"),
		leaf("srv:serviceType > gco:LocalName", "OPeNDAP:OPeNDAP"),
		nest("srv:extent > gmd:EX_Extent", timePeriod("gmd", "${documentID}e52")),
		code("srv:couplingType > srv:SV_CouplingType", "tight"),
		nest("srv:containsOperations > srv:SV_OperationMetadata",
			text("srv:operationName", "OPeNDAP Client Access"),
			`<srv:DCP gco:nilReason="unknown"/>`,
			onlineResource("srv:connectPoint", "dodsC", "OPeNDAP:OPeNDAP")),
		`<srv:operatesOn xlink:href="#DataIdentification"/>`)
}

func (f form) citation() string {
	return nest("gmd:citation > gmd:CI_Citation",
		textOrMissing("gmd:title", "${title}", f.noTitle),
		nest("gmd:date > gmd:CI_Date",
			leaf("gmd:date > gco:DateTime", "${end}"),
			code("gmd:dateType > gmd:CI_DateTypeCode", "publication")))
}

func contact(name string) string {
	return nest(name+" > gmd:CI_ResponsibleParty",
		text("gmd:organisationName", "${owner}"),
		text("gmd:contactInfo > gmd:CI_Contact > gmd:address > gmd:CI_Address > gmd:electronicMailAddress", "${mail}"),
		code("gmd:role > gmd:CI_RoleCode", "pointOfContact"))
}

func onlineResource(name, service, protocol string) string {
	return nest(name+" > gmd:CI_OnlineResource",
		leaf("gmd:linkage > gmd:URL", "${host}/thredds/"+service+"/${path}"),
		text("gmd:protocol", protocol))
}

func band(v variable) string {
	return nest("gmd:dimension > gmd:MD_Band",
		nest("gmd:sequenceIdentifier > gco:MemberName",
			text("gco:aName", v.name),
			text("gco:attributeType > gco:TypeName > gco:aName", "float")),
		text("gmd:descriptor", v.standardName),
		`<gmd:units xlink:href="https://example.org/units.xml#`+v.units+`"/>`)
}
