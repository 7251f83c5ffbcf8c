defaults:
  out: iso
  prune: true
  max-age: 30d

tables:
  regions:
    ne: northeast
    "*": other

sources:
  - name: modis
    thredds: https://tds.example.org/thredds/catalog.html
    select: ['.*-Agg']
    after: 2024-01-31
    rate: 0.5
    modifier:
      - fill
      - stamp
  - name: portal
    geonetwork: https://example.org/geonetwork
    query: océan
    bbox: [-80, 30, -60, 45]
    prune: false
  - name: stations
    urls: ../lists/table.csv
    namer: '{{.Columns.station | lookup "regions"}}/{{.DefaultName}}'

publish:
  - name: catalog
    csw: https://catalog.example.org/csw
    prune: true
