<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strixup</groupId>
    <artifactId>strixup-modules</artifactId>
    <version>0.2.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>strixup-module-vllm</artifactId>
  <description>Weights on every node and a server proven by a completion.</description>

  <properties>
    <strixup.module>vllm</strixup.module>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.strixup</groupId>
      <artifactId>strixup-containers</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.strixup</groupId>
      <artifactId>strixup-serving-kit</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
