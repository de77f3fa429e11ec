<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strixup</groupId>
    <artifactId>strixup</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>strixup-testkit</artifactId>
  <description>Fake nodes, and the contract test that every step passes.</description>

  <dependencies>
    <dependency>
      <groupId>dev.strixup</groupId>
      <artifactId>strixup-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
    </dependency>
  </dependencies>
</project>
