"""Describes each dataset of a THREDDS server by opening it with xarray. It takes harvest's own arguments."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from urllib.parse import quote, urljoin
from urllib.request import urlopen

import xarray
from lxml import etree

CATALOG = "{http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0}"
HREF = "{http://www.w3.org/1999/xlink}href"


def crawl(start, workers):
    """Returns the OPeNDAP URL of each path."""
    urls, level = {}, [start]
    with ThreadPoolExecutor(workers) as pool:
        while level:
            catalogs, level = list(pool.map(lambda url: (url, etree.parse(urlopen(url))), level)), []
            for url, catalog in catalogs:
                level += [urljoin(url, ref.get(HREF)) for ref in catalog.iter(CATALOG + "catalogRef")]
                base = urljoin(url, catalog.find(f".//{CATALOG}service[@serviceType='OPENDAP']").get("base"))
                paths = catalog.xpath("//@urlPath", smart_strings=False)
                urls.update((path, base + quote(path)) for path in paths)
    return urls


def describe(url):
    with xarray.open_dataset(url, engine="netcdf4") as dataset:
        ranges = {name: (dataset[name].values.min(), dataset[name].values.max()) for name in ("lat", "lon", "time")}
        return dict(dataset.attrs, variables=" ".join(dataset.data_vars)), ranges


def write(folder, name, attributes, ranges):
    """Writes the facts as flat XML, which is less work than ISO."""
    root = etree.Element("record")
    for key, value in {**attributes, **ranges}.items():
        etree.SubElement(root, key).text = str(value)
    etree.ElementTree(root).write(os.path.join(folder, name.replace("/", "_") + ".xml"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["thredds"])
    parser.add_argument("start")
    parser.add_argument("--out")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--series", action="store_true", help="write one record for all the files")
    args = parser.parse_intermixed_args()

    urls = crawl(args.start, args.workers)
    # Processes, because the netCDF library serves one thread at a time.
    with ProcessPoolExecutor(args.workers) as pool:
        described = pool.map(describe, urls.values())
        if not args.series:
            for path, facts in zip(urls, described):
                write(args.out, path, *facts)
            return
        attributes, ranges = zip(*described)
    whole = {name: (min(r[name][0] for r in ranges), max(r[name][1] for r in ranges)) for name in ranges[0]}
    write(args.out, "series", dict(attributes[-1], lineage=f"The series has {len(urls)} files"), whole)


if __name__ == "__main__":
    main()
