<?xml version="1.0" encoding="UTF-8"?>
<!-- A base on the catalog replaces its URL. -->
<catalog xmlns="http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0"
         xmlns:xlink="http://www.w3.org/1999/xlink" base="http://other.test/moved/">
  <service name="iso" serviceType="ISO" base="iso/"/>
  <dataset name="relative" urlPath="1" expect="http://other.test/moved/iso/1"/>
</catalog>
