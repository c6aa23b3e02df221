<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flagstone</groupId>
    <artifactId>flagstone-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>flagstone-hibernate</artifactId>
  <name>Flagstone for Hibernate</name>
  <description>A second-level cache that invalidates after commit.</description>

  <properties>
    <module.name>dev.flagstone.hibernate</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.flagstone</groupId>
      <artifactId>flagstone-core</artifactId>
    </dependency>
    <!-- Compiled against the oldest version that it supports. -->
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <version>6.6.53.Final</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.5.252</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.flagstone</groupId>
      <artifactId>flagstone-server</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
