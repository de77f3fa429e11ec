<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strixup</groupId>
    <artifactId>strixup</artifactId>
    <version>0.2.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>strixup-modules</artifactId>
  <packaging>pom</packaging>
  <description>The step modules: one OSGi bundle each, exporting nothing.</description>

  <dependencies>
    <dependency>
      <groupId>dev.strixup</groupId>
      <artifactId>strixup-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.strixup</groupId>
      <artifactId>strixup-toolkit</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.osgi</groupId>
      <artifactId>org.osgi.service.component.annotations</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.strixup</groupId>
      <artifactId>strixup-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <modules>
    <module>host</module>
    <module>firmware</module>
    <module>kernel</module>
    <module>network</module>
    <module>containers</module>
    <module>serving-kit</module>
    <module>toolbox</module>
    <module>gateway</module>
    <module>ray</module>
    <module>vllm</module>
    <module>llama</module>
    <module>container</module>
    <module>metrics</module>
  </modules>

  <build>
    <plugins>
      <plugin>
        <groupId>biz.aQute.bnd</groupId>
        <artifactId>bnd-maven-plugin</artifactId>
        <version>7.4.0</version>
        <extensions>true</extensions>
        <configuration>
          <bnd><![CDATA[
            Bundle-SymbolicName: dev.strixup.module.${strixup.module}
            Strixup-Module: ${strixup.module}
            -conditionalpackage: dev.strixup.toolkit.*, dev.strixup.containers, dev.strixup.serving.*, com.grack.nanojson, com.github.difflib.*
            -noimportjava: true
            -reproducible: true
          ]]></bnd>
        </configuration>
        <executions>
          <execution>
            <id>jar</id>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <executions>
          <execution>
            <id>boundary</id>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <bannedDependencies>
                  <message>A module sees the step API and the toolkit, never the engine or another module.</message>
                  <searchTransitive>false</searchTransitive>
                  <excludes>
                    <exclude>*</exclude>
                  </excludes>
                  <includes>
                    <include>*:*:*:*:test</include>
                    <include>dev.strixup:strixup-api</include>
                    <include>dev.strixup:strixup-toolkit</include>
                    <include>dev.strixup:strixup-containers</include>
                    <include>dev.strixup:strixup-serving-kit</include>
                    <include>org.osgi:org.osgi.service.component.annotations</include>
                    <include>org.slf4j:slf4j-api</include>
                  </includes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
