<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strixup</groupId>
    <artifactId>strixup</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>strixup-serving-kit</artifactId>
  <description>The hub, the caches and the transfers of weights; each serving engine embeds a copy.</description>

  <dependencies>
    <dependency>
      <groupId>dev.strixup</groupId>
      <artifactId>strixup-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strixup</groupId>
      <artifactId>strixup-toolkit</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strixup</groupId>
      <artifactId>strixup-containers</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.strixup</groupId>
      <artifactId>strixup-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
