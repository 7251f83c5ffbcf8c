<?xml version="1.0" encoding="UTF-8"?>
<!-- How base, urlPath and suffix make a URL, in a catalog at /tds/cat/. -->
<catalog xmlns="http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0"
         xmlns:xlink="http://www.w3.org/1999/xlink">
  <service name="absolute" serviceType="ISO" base="https://other.test/iso/"/>
  <service name="scheme" serviceType="ISO" base="//other.test/iso/"/>
  <service name="ftp" serviceType="ISO" base="gsiftp://other.test/iso/"/>
  <service name="login" serviceType="ISO" base="http://ann:pw@other.test/iso/"/>
  <service name="relative" serviceType="ISO" base="iso/"/>
  <service name="up" serviceType="ISO" base=".."/>
  <service name="empty" serviceType="ISO" base=""/>
  <service name="glued" serviceType="ISO" base="/opendap/hyrax" suffix=".iso"/>
  <service name="query" serviceType="ISO" base="/show?entry=" suffix="&amp;as=iso"/>

  <dataset name="absolute" serviceName="absolute" urlPath="1" expect="https://other.test/iso/1"/>
  <dataset name="scheme-relative" serviceName="scheme" urlPath="2" expect="http://other.test/iso/2"/>
  <dataset name="not http" serviceName="ftp" urlPath="3"/>
  <dataset name="credentials" serviceName="login" urlPath="4" expect="http://other.test/iso/4"/>
  <dataset name="relative" serviceName="relative" urlPath="5" expect="/tds/cat/iso/5"/>
  <dataset name="dot segments" serviceName="relative" urlPath="../6" expect="/tds/cat/6"/>
  <dataset name="base without a slash" serviceName="up" urlPath="/7" expect="/tds/7"/>
  <dataset name="empty base" serviceName="empty" urlPath="8" expect="/tds/cat/8"/>
  <dataset name="whole URL" serviceName="empty" urlPath="http://other.test/9" expect="http://other.test/9"/>
  <dataset name="suffix" serviceName="glued" urlPath="/10.nc" expect="/opendap/hyrax/10.nc.iso"/>
  <dataset name="no slash added" serviceName="glued" urlPath="11" expect="/opendap/hyrax11.iso"/>
  <dataset name="no slash removed" serviceName="relative" urlPath="/12" expect="/tds/cat/iso//12"/>
  <dataset name="query" serviceName="query" urlPath="13" expect="/show?entry=13&amp;as=iso"/>
</catalog>
