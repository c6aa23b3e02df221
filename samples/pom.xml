<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flagstone</groupId>
    <artifactId>flagstone-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>flagstone-samples</artifactId>
  <name>Flagstone samples</name>
  <description>Small programs that show Flagstone at work.</description>

  <properties>
    <module.name>dev.flagstone.samples</module.name>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <sample.phase>none</sample.phase>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.flagstone</groupId>
      <artifactId>flagstone-jcache</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.flagstone</groupId>
      <artifactId>flagstone-server</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.4</version>
        <executions>
          <execution>
            <phase>${sample.phase}</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <arguments>
                <!-- Spares the serializer its use of Unsafe, which JDK 25 warns of. -->
                <argument>--add-opens=java.base/java.lang.invoke=ALL-UNNAMED</argument>
                <argument>-classpath</argument>
                <classpath/>
                <argument>dev.flagstone.samples.${sample}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <!-- From the project's root: mvn -q -pl samples -am -Pquick-start compile -->
  <profiles>
    <profile>
      <id>quick-start</id>
      <properties>
        <sample>QuickStart</sample>
        <sample.phase>compile</sample.phase>
      </properties>
    </profile>
    <profile>
      <id>flash-sale</id>
      <properties>
        <sample>FlashSale</sample>
        <sample.phase>compile</sample.phase>
      </properties>
    </profile>
  </profiles>
</project>
