publish:
  - name: catalog
    csw: http://${CATALOG_HOST}/csw
    dir: iso
    prune: true
