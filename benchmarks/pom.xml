<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.gpuscan</groupId>
    <artifactId>gpuscan-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>gpuscan-benchmarks</artifactId>
  <description>Whole-query benchmarks, run by benchmarks/run.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.gpuscan</groupId>
      <artifactId>gpuscan-shell</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <!-- The driver is 80 MB, so it is fetched only on request: dependency:copy@duckdb. -->
          <execution>
            <id>duckdb</id>
            <phase>none</phase>
            <goals><goal>copy</goal></goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.duckdb</groupId>
                  <artifactId>duckdb_jdbc</artifactId>
                  <version>2.0.0.1</version>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${project.build.directory}/duckdb</outputDirectory>
            </configuration>
          </execution>
          <!-- And this is 99 MB: dependency:copy@comet. -->
          <execution>
            <id>comet</id>
            <phase>none</phase>
            <goals><goal>copy</goal></goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.datafusion</groupId>
                  <artifactId>comet-spark-spark4.1_2.13</artifactId>
                  <version>${comet.version}</version>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${project.build.directory}/comet</outputDirectory>
            </configuration>
          </execution>
          <!-- And this is 549 MiB. Its parent POM is not published, and our version of this plugin
               must read that, so an older one fetches it: maven-dependency-plugin:2.10:copy@rapids. -->
          <execution>
            <id>rapids</id>
            <phase>none</phase>
            <goals><goal>copy</goal></goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>com.nvidia</groupId>
                  <artifactId>rapids-4-spark_2.13</artifactId>
                  <version>26.08.1</version>
                  <classifier>cuda13</classifier>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${project.build.directory}/rapids</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
