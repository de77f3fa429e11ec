<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strixup</groupId>
    <artifactId>strixup</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>strixup-toolkit</artifactId>
  <description>Files, jobs and packages; each bundle embeds what it uses.</description>

  <dependencies>
    <dependency>
      <groupId>dev.strixup</groupId>
      <artifactId>strixup-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.github.java-diff-utils</groupId>
      <artifactId>java-diff-utils</artifactId>
    </dependency>
    <dependency>
      <groupId>com.grack</groupId>
      <artifactId>nanojson</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strixup</groupId>
      <artifactId>strixup-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
