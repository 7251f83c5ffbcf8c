"""The edits that harvest's modifiers make to the benchmark's records, in lxml.

Each takes a record's root, and its dataset's ID, name, path and services.
"""

from copy import deepcopy
from datetime import datetime, timezone
from urllib.parse import quote

from lxml import etree

ISO = {"gmd": "http://www.isotc211.org/2005/gmd", "gco": "http://www.isotc211.org/2005/gco"}
GMD, GCO = "{%(gmd)s}" % ISO, "{%(gco)s}" % ISO
XMLNS = 'xmlns:gmd="%(gmd)s" xmlns:gco="%(gco)s"' % ISO


def xpath(path):
    return etree.XPath(path, namespaces=ISO, smart_strings=False)


IDENTIFIER = xpath("gmd:fileIdentifier[not(*)]")
TITLE = xpath("gmd:identificationInfo[1]/*/gmd:citation/*/gmd:title[not(*)]")
URLS = xpath("(gmd:distributionInfo|gmd:identificationInfo)//gmd:URL/text()")
BEFORE_DISTRIBUTION = xpath("(gmd:identificationInfo|gmd:contentInfo|gmd:distributionInfo)[last()]")
LONGITUDES = xpath("gmd:identificationInfo/*/gmd:extent/*/gmd:geographicElement/*/*[self::gmd:westBoundLongitude|self::gmd:eastBoundLongitude]/*")
REFUSED = xpath("gmd:identificationInfo/*/gmd:descriptiveKeywords[not(*/gmd:keyword)]|gmd:referenceSystemInfo[not(.//gmd:code/*)]")
DATE_STAMP = xpath("gmd:dateStamp/*")

DISTRIBUTION = etree.fromstring(
    f"<gmd:distributionInfo {XMLNS}><gmd:MD_Distribution><gmd:transferOptions><gmd:MD_DigitalTransferOptions/>"
    "</gmd:transferOptions></gmd:MD_Distribution></gmd:distributionInfo>"
)


def link(protocol, name, function, ending=""):
    """Returns an element to copy, and what follows the dataset's path in its URL."""
    return ending, etree.fromstring(
        f"<gmd:onLine {XMLNS}><gmd:CI_OnlineResource><gmd:linkage><gmd:URL/></gmd:linkage>"
        f"<gmd:protocol><gco:CharacterString>{protocol}</gco:CharacterString></gmd:protocol>"
        f"<gmd:name><gco:CharacterString>{name}</gco:CharacterString></gmd:name>"
        '<gmd:function><gmd:CI_OnLineFunctionCode codeList="http://www.isotc211.org/2005/resources/Codelist/gmxCodelists.xml'
        f'#CI_OnLineFunctionCode" codeListValue="{function}">{function}</gmd:CI_OnLineFunctionCode></gmd:function>'
        "</gmd:CI_OnlineResource></gmd:onLine>"
    )


LINKS = {
    "OPENDAP": link("OPeNDAP:OPeNDAP", "OPeNDAP", "download"),
    "HTTPServer": link("WWW:DOWNLOAD-1.0-http--download", "HTTP download", "download"),
    "WMS": link("OGC:WMS", "Web Map Service", "information", "?service=WMS&version=1.3.0&request=GetCapabilities"),
    "WCS": link("OGC:WCS", "Web Coverage Service", "information", "?service=WCS&version=1.0.0&request=GetCapabilities"),
    "NetcdfSubset": link("UNIDATA:NCSS", "NetCDF Subset Service", "download", "/dataset.html"),
}


def fill(root, listed):
    identifier, name, path, services = listed
    for empty, text in (IDENTIFIER, identifier), (TITLE, name):
        for element in empty(root):
            element.attrib.clear()
            etree.SubElement(element, GCO + "CharacterString").text = text
    present, distribution, path = URLS(root), deepcopy(DISTRIBUTION), quote(path)
    options = distribution[0][0][0]
    for kind, base in services:
        if kind in LINKS:
            ending, model = LINKS[kind]
            if (url := base + path + ending) not in present:
                online = deepcopy(model)
                online[0][0][0].text = url
                options.append(online)
    if len(options):
        BEFORE_DISTRIBUTION(root)[0].addnext(distribution)


def repair(root, _):
    """Has the three commonest of the rules that harvest applies for pycsw."""
    for longitude in LONGITUDES(root):
        if (degrees := float(longitude.text)) > 180:
            longitude.text = "%g" % (degrees - 360)
    for element in REFUSED(root):
        element.getparent().remove(element)


def stamp(root, _):
    for date in DATE_STAMP(root):
        date.tag, date.text = GCO + "DateTime", datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def named(modifier):
    if not modifier.startswith("set="):
        return {"fill": fill, "repair=pycsw": repair, "stamp": stamp}[modifier]
    _, path, value = modifier.split("=")
    targets = xpath(path + "/gco:CharacterString")

    def set_text(root, _):
        for target in targets(root):
            target.text = value

    return set_text
