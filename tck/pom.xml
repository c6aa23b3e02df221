<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flagstone</groupId>
    <artifactId>flagstone-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>flagstone-tck</artifactId>
  <name>Flagstone TCK</name>
  <description>Runs the JSR-107 compatibility kit against the provider.</description>

  <properties>
    <module.name>dev.flagstone.tck</module.name>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <tck.version>1.1.1</tck.version>
    <tck.complete>true</tck.complete>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.flagstone</groupId>
      <artifactId>flagstone-jcache</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>javax.cache</groupId>
      <artifactId>cache-tests</artifactId>
      <version>${tck.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>javax.cache</groupId>
      <artifactId>cache-tests</artifactId>
      <version>${tck.version}</version>
      <classifier>tests</classifier>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.hamcrest</groupId>
      <artifactId>hamcrest</artifactId>
      <version>3.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.vintage</groupId>
      <artifactId>junit-vintage-engine</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-context-support</artifactId>
      <version>7.1.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <dependenciesToScan>
            <dependency>javax.cache:cache-tests</dependency>
          </dependenciesToScan>
          <failIfNoTests>${tck.complete}</failIfNoTests>
          <!-- The kit logs every server it starts and every exception it expects. -->
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <systemPropertyVariables>
            <tck.complete>${tck.complete}</tck.complete>
            <!-- By default the kit's servers listen on an outward address. -->
            <org.jsr107.tck.support.server.address>127.0.0.1</org.jsr107.tck.support.server.address>
            <javax.cache.CacheManager>dev.flagstone.jcache.FlagstoneCacheManager</javax.cache.CacheManager>
            <javax.cache.Cache>dev.flagstone.jcache.FlagstoneCache</javax.cache.Cache>
            <javax.cache.Cache.Entry>dev.flagstone.jcache.FlagstoneEntry</javax.cache.Cache.Entry>
            <junit.vintage.discovery.issue.reporting.enabled>false</junit.vintage.discovery.issue.reporting.enabled>
          </systemPropertyVariables>
        </configuration>
        <!-- One execution is one mode, in a JVM of its own. A further mode has its own id, the goal `test`, its own
             reportsDirectory, and the flagstone.* systemPropertyVariables that select it. -->
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <reportsDirectory>${project.build.directory}/surefire-reports/local</reportsDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- With -Dtest=..., only a part of the kit is meant to run. -->
    <profile>
      <id>selected-tests</id>
      <activation>
        <property>
          <name>test</name>
        </property>
      </activation>
      <properties>
        <tck.complete>false</tck.complete>
      </properties>
    </profile>
  </profiles>
</project>
