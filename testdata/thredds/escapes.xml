<?xml version="1.0" encoding="UTF-8"?>
<!-- Percent-encoding of a urlPath. -->
<catalog xmlns="http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0"
         xmlns:xlink="http://www.w3.org/1999/xlink">
  <service name="iso" serviceType="ISO" base="/iso/"/>
  <dataset name="raw" urlPath="a b/c#d;e?f+ø&amp;[1].nc" expect="/iso/a%20b/c%23d%3Be%3Ff+%C3%B8&amp;%5B1%5D.nc"/>
  <dataset name="stray percent" urlPath="50%.nc" expect="/iso/50%25.nc"/>
  <dataset name="already escaped" urlPath="a%20b.nc" expect="/iso/a%20b.nc"/>
  <dataset name="with a query" urlPath="get?id=a b" expect="/iso/get?id=a%20b"/>
  <dataset name="saved%20as?x=1.nc" urlPath="scan/saved%20as?x=1.nc" expect="/iso/scan/saved%2520as%3Fx=1.nc">
    <date type="modified">2024-01-01T00:00:00Z</date>
  </dataset>
</catalog>
