<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strixup</groupId>
    <artifactId>strixup-modules</artifactId>
    <version>0.2.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>strixup-module-kernel</artifactId>
  <description>Kernel arguments, saved and live, and trying a newer kernel.</description>

  <properties>
    <strixup.module>kernel</strixup.module>
  </properties>
</project>
