<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
  "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- Dependencies point one way: benchmarks, shell, spark-ext, sql-functions, arrow-gpu.
     An import that no rule allows is refused. -->
<import-control pkg="io.gpuscan">
  <allow pkg="java"/>

  <subpackage name="arrow">
    <allow pkg="io.gpuscan.arrow"/>
    <allow pkg="org.apache.arrow"/>
    <subpackage name="internal.runtime">
      <allow pkg="com.sun.jna"/>
    </subpackage>
  </subpackage>

  <!-- Catalyst, but not Spark's physical operators, and the operators' definitions, but no engine. -->
  <subpackage name="sql">
    <allow pkg="io.gpuscan.sql"/>
    <allow pkg="io.gpuscan.arrow" exact-match="true"/>
    <allow pkg="io.gpuscan.arrow.internal.monoid"/>
    <disallow pkg="org.apache.spark.sql.execution"/>
    <allow pkg="org.apache.spark"/>
    <allow pkg="scala"/>
  </subpackage>

  <subpackage name="spark">
    <allow pkg="io\.gpuscan\.(spark|sql|arrow)" regex="true"/>
    <allow pkg="org.apache.arrow"/>
    <allow pkg="org.apache.spark"/>
    <allow pkg="org.slf4j"/>
    <allow pkg="scala"/>
    <subpackage name="internal.(parquet|shim)" regex="true">
      <allow pkg="org.apache.commons.lang3"/>
      <allow pkg="org.apache.hadoop"/>
      <allow pkg="org.apache.parquet"/>
    </subpackage>
  </subpackage>

  <subpackage name="shell" strategyOnMismatch="allowed">
    <disallow pkg="io.gpuscan.benchmarks"/>
    <disallow pkg="com.sun.jna"/>
  </subpackage>

  <subpackage name="benchmarks" strategyOnMismatch="allowed">
    <disallow pkg="com.sun.jna"/>
  </subpackage>
</import-control>
