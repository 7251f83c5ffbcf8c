"""The scripts that harvest is timed against. They take harvest's own arguments.

Each command imports only what it needs, since start-up is timed too.
"""

import argparse
import json
import os
from urllib.parse import quote, urlencode, urljoin

from lxml import etree

ISO = {
    "gmd": "http://www.isotc211.org/2005/gmd",
    "gmi": "http://www.isotc211.org/2005/gmi",
    "gco": "http://www.isotc211.org/2005/gco",
    "gml": "http://www.opengis.net/gml/3.2",
}
ROOTS = {"{%(gmd)s}MD_Metadata" % ISO, "{%(gmi)s}MI_Metadata" % ISO}
CATALOG = "{http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0}"
HREF = "{http://www.w3.org/1999/xlink}href"
PAGE_SIZE = 100
PARSER = etree.XMLParser(resolve_entities=False, collect_ids=False, huge_tree=True)


def write(folder, name, data):
    path = os.path.join(folder, name + ".xml")
    with open(path + ".tmp", "wb") as file:
        file.write(data)
    os.replace(path + ".tmp", path)


def report(count):
    """Ends the process without the cost of freeing its trees."""
    print(json.dumps({"records": count}), flush=True)
    os._exit(0)


class Crawl:
    """Workers that share one connection pool and one queue of requests."""

    def __init__(self, args):
        import asyncio

        self.args, self.queue, self.edits = args, asyncio.Queue(), []
        names = args.modifier or (["fill"] if args.command == "thredds" and not args.no_fill else [])
        if names:
            import peer_edits

            self.edits = [peer_edits.named(name) for name in names]

    def get(self, url, handle, context, body=None):
        self.queue.put_nowait((url, handle, context, body))

    def record(self, data, name, listed=None):
        root = etree.fromstring(data, PARSER)
        if root.tag not in ROOTS:
            raise ValueError(f"{name} is not an ISO record")
        if self.edits:
            for edit in self.edits:
                edit(root, listed)
            data = etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True)
        write(self.args.out, name, data)

    def run(self):
        import asyncio
        import ssl

        import aiohttp
        from yarl import URL

        async def work(session):
            while True:
                url, handle, context, body = await self.queue.get()
                async with session.request("POST" if body else "GET", URL(url, encoded=True), json=body) as reply:
                    handle(await reply.read(), context)
                self.queue.task_done()

        async def main():
            trust = ssl.create_default_context(cafile=self.args.ca_cert) if self.args.ca_cert else True
            pool = aiohttp.TCPConnector(limit=self.args.workers, ssl=trust)
            headers = {"Accept": "application/xml", "X-XSRF-TOKEN": "peer", "Cookie": "XSRF-TOKEN=peer"}
            if self.args.command != "geonetwork":
                headers = None
            async with aiohttp.ClientSession(connector=pool, raise_for_status=True, headers=headers) as session:
                async with asyncio.TaskGroup() as group:
                    workers = [group.create_task(work(session)) for _ in range(self.args.workers)]
                    await self.queue.join()
                    for worker in workers:
                        worker.cancel()

        asyncio.run(main())


def thredds(args):
    crawl = Crawl(args)

    def catalog(data, url):
        root = etree.fromstring(data, PARSER)
        for ref in root.iter(CATALOG + "catalogRef"):
            child = urljoin(url, ref.get(HREF))
            crawl.get(child, catalog, child)
        base = urljoin(url, root.find(f".//{CATALOG}service[@serviceType='ISO']").get("base"))
        parent = quote(url, safe="")
        services = [(s.get("serviceType"), urljoin(url, s.get("base"))) for s in root.iter(CATALOG + "service")] if crawl.edits else []
        for dataset in root.iter(CATALOG + "dataset"):
            if path := dataset.get("urlPath"):
                iso = f"{base}{quote(path)}?catalog={parent}&dataset={quote(dataset.get('ID'))}"
                crawl.get(iso, record, (dataset.get("ID"), dataset.get("name"), path, services))

    def record(data, listed):
        crawl.record(data, listed[2].replace("/", "_"), listed)

    crawl.get(args.start, catalog, args.start)
    crawl.run()


def waf(args):
    crawl = Crawl(args)

    def folder(data, url):
        for href in etree.HTML(data).xpath("//a/@href"):
            link = urljoin(url, href)
            if link.endswith(".xml"):
                crawl.get(link, crawl.record, link[len(args.start) : -len(".xml")].replace("/", "_"))
            elif link.endswith("/") and link.startswith(url) and link != url:
                crawl.get(link, folder, link)

    crawl.get(args.start, folder, args.start)
    crawl.run()


def urls(args):
    crawl = Crawl(args)
    with open(args.start) as lines:
        for number, line in enumerate(lines):
            crawl.get(line.strip(), crawl.record, str(number))
    crawl.run()


def geonetwork(args):
    """Pages through the native search, and fetches record by record."""
    crawl, api = Crawl(args), args.start + "/srv"

    def search(offset):
        if args.server_version.startswith("4"):
            query = {"from": offset, "size": PAGE_SIZE, "sort": [{"uuid": "asc"}], "_source": ["uuid"]}
            crawl.get(api + "/api/search/records/_search", elastic_page, offset, query)
        else:
            query = {"from": offset + 1, "to": offset + PAGE_SIZE, "fast": "true", "buildSummary": "false"}
            crawl.get(api + "/eng/xml.search?" + urlencode(query), lucene_page, offset)

    def elastic_page(data, offset):
        page([hit["_source"]["uuid"] for hit in json.loads(data)["hits"]["hits"]], offset)

    def lucene_page(data, offset):
        page([uuid.text for uuid in etree.fromstring(data, PARSER).iter("uuid")], offset)

    def page(uuids, offset):
        if len(uuids) == PAGE_SIZE:
            search(offset + PAGE_SIZE)
        for uuid in uuids:
            crawl.get(f"{api}/api/records/{quote(uuid)}/formatters/xml?increasePopularity=false", crawl.record, uuid)

    search(0)
    crawl.run()


def csw(args):
    from owslib.csw import CatalogueServiceWeb

    service, position = CatalogueServiceWeb(args.start, skip_caps=True), 1
    while position:
        service.getrecords2(esn="full", outputschema=ISO["gmd"], startposition=position, maxrecords=PAGE_SIZE)
        for identifier, record in service.records.items():
            write(args.out, identifier, record.xml)
        position = service.results["nextrecord"]
        if position > service.results["matches"]:
            break


def publish(args):
    """Inserts each file of --out in a transaction of its own, and names those that are refused."""
    from concurrent.futures import ThreadPoolExecutor

    from owslib.csw import CatalogueServiceWeb
    from owslib.ows import ExceptionReport

    def insert(name):
        with open(os.path.join(args.out, name), "rb") as file:
            record = file.read()
        try:
            CatalogueServiceWeb(args.start, skip_caps=True).transaction(ttype="insert", typename="gmd:MD_Metadata", record=record)
        except ExceptionReport as refusal:
            return {"action": "failed", "file": name, "cause": str(refusal)}

    with ThreadPoolExecutor(args.workers) as pool:
        print(json.dumps(list(filter(None, pool.map(insert, os.listdir(args.out)))), separators=",:"))


def parse(args):
    collection = etree.parse(args.start, PARSER).find(CATALOG + "dataset")
    report(len(collection) - 1)  # the first child is the metadata


def check(args):
    """Reads the fields that harvest check judges."""
    resource = "gmd:identificationInfo/*/"
    extent = resource + "gmd:extent/*/"
    fields = [
        etree.XPath(path + "/text()", namespaces=ISO, smart_strings=False)
        for path in (
            "gmd:fileIdentifier/*",
            "gmd:dateStamp/*",
            resource + "gmd:citation/*/gmd:title/*",
            resource + "gmd:abstract/*",
            extent + "gmd:geographicElement/gmd:EX_GeographicBoundingBox/*/gco:Decimal",
            extent + "gmd:temporalElement/*/gmd:extent/*/*",
        )
    ]
    identifiers = set()
    for entry in os.scandir(args.start):
        with open(entry.path, "rb") as file:
            root = etree.fromstring(file.read(), PARSER)
        values = [field(root) for field in fields]
        if all(values):
            identifiers.add(values[0][0])
    report(len(identifiers))


if __name__ == "__main__":
    commands = {command.__name__: command for command in (thredds, waf, urls, geonetwork, csw, publish, parse, check)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("start", help="a URL, file or folder")
    parser.add_argument("--workers", type=int, default=4)
    parser.add_argument("--no-fill", action="store_true")
    parser.add_argument("--json", action="store_true", help="the only form of report")
    parser.add_argument("--modifier", action="append")
    for option in ("--out", "--ca-cert", "--server-version"):
        parser.add_argument(option)
    arguments = parser.parse_intermixed_args()
    commands[arguments.command](arguments)
