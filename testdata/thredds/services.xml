<?xml version="1.0" encoding="UTF-8"?>
<!-- Which service a dataset uses. Each "expect" is an ISO URL that the element must give. -->
<catalog xmlns="http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0"
         xmlns:xlink="http://www.w3.org/1999/xlink">
  <service name="dap" serviceType="OpenDAP" base="/dap/"/>
  <service name="first" serviceType="compound" base="/unused/">
    <service name="http" serviceType="HTTPServer" base="/files/"/>
    <service name="inner" serviceType="COMPOUND" base="/unused/">
      <service name="nested" serviceType="iso" base="/nested/"/>
      <service name="a" serviceType="WMS" base="/shadowed/"/>
    </service>
  </service>
  <service name="a" serviceType="ISO" base="/a/"/>
  <service name="b" serviceType="ISO" base="/b/"/>
  <service name="iso" serviceType="WMS" base="/wms/"/>
  <metadata inherited="true"><serviceName>dap</serviceName></metadata>

  <dataset name="names no service" urlPath="1" expect="/nested/1"/>
  <dataset name="nested compound" urlPath="2" serviceName="first" expect="/nested/2"/>
  <dataset name="one member of a compound" urlPath="3" serviceName="http"/>
  <dataset name="top level before nested" urlPath="4" serviceName="a" expect="/a/4"/>
  <dataset name="names match by case" urlPath="5" serviceName="A"/>
  <dataset name="the type counts, not the name" urlPath="6" serviceName="iso"/>
  <dataset name="declared below" urlPath="7" serviceName="late" expect="/late/7"/>
  <dataset name="child before metadata" urlPath="8" expect="/a/8">
    <serviceName> a </serviceName>
    <metadata><serviceName>b</serviceName></metadata>
  </dataset>
  <dataset name="metadata before attribute" urlPath="9" serviceName="b" expect="/a/9">
    <metadata><serviceName>b</serviceName></metadata>
    <metadata><serviceName>a</serviceName></metadata>
    <metadata xlink:href="never-fetched.xml"/>
  </dataset>
  <dataset name="attribute before inherited; a collection with a record" urlPath="10" serviceName="a" expect="/a/10">
    <dataset name="inherits from below itself" urlPath="11" expect="/b/11"/>
    <metadata inherited="true"><serviceName>b</serviceName></metadata>
    <dataset name="passes on nothing of its own" serviceName="a">
      <serviceName>a</serviceName>
      <metadata><serviceName>a</serviceName></metadata>
      <dataset name="grandchild" urlPath="12" expect="/b/12"/>
    </dataset>
    <dataset name="nearest ancestor">
      <metadata><metadata inherited="true"><serviceName>a</serviceName></metadata></metadata>
      <dataset name="grandchild" urlPath="13" expect="/a/13"/>
    </dataset>
  </dataset>
  <dataset name="access alone" ID="fourteen" expect="/nested/14">
    <access urlPath="data" serviceName="dap"/>
    <access urlPath="14" serviceName="first"/>
  </dataset>
  <dataset name="access with the default service" serviceName="b" expect="/b/15"><access urlPath="15"/></dataset>
  <dataset name="alias" alias="fourteen" urlPath="16" serviceName="a"/>
  <dataset name="latest.xml" urlPath="latest.xml"><serviceName>latest</serviceName></dataset>
  <catalogRef xlink:title="itself" xlink:href=""><dataset name="inside a reference" urlPath="17"/></catalogRef>
  <other:dataset xmlns:other="urn:other" name="another namespace" urlPath="18"/>

  <service name="late" serviceType="ISO" base="/late/"/>
  <service name="latest" serviceType="Resolver" base=""/>
</catalog>
