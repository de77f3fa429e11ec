<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strixup</groupId>
    <artifactId>strixup-modules</artifactId>
    <version>0.2.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>strixup-module-metrics</artifactId>
  <description>The distribution's node_exporter, with the GPU, the link and the server's state.</description>

  <properties>
    <strixup.module>metrics</strixup.module>
  </properties>
</project>
