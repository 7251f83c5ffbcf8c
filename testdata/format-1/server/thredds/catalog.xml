<?xml version="1.0" encoding="UTF-8"?>
<catalog xmlns="http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0">
  <service name="iso" serviceType="ISO" base="/thredds/iso/"/>
  <dataset name="a/Best" ID="a/Best" urlPath="a/Best" serviceName="iso"><dataSize units="bytes">10</dataSize><date type="modified">2024-01-01</date></dataset>
  <dataset name="b/Best" ID="b/Best" urlPath="b/Best" serviceName="iso"><dataSize units="bytes">10</dataSize><date type="modified">2024-01-01</date></dataset>
  <dataset name="tide.nc" ID="tide.nc" urlPath="tide.nc" serviceName="iso"><dataSize units="bytes">10</dataSize><date type="modified">2024-01-01</date></dataset>
  <dataset name="tide-copy.nc" ID="tide-copy.nc" urlPath="tide-copy.nc" serviceName="iso"><dataSize units="bytes">10</dataSize><date type="modified">2024-01-01</date></dataset>
  <dataset name="draft.nc" ID="draft.nc" urlPath="draft.nc" serviceName="iso"><dataSize units="bytes">10</dataSize><date type="modified">2024-01-01</date></dataset>
  <dataset name="old.nc" ID="old.nc" urlPath="old.nc" serviceName="iso"><dataSize units="bytes">10</dataSize><date type="modified">2024-01-01</date></dataset>
</catalog>
