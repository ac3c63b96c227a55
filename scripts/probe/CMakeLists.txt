# Configures if the dependency named by WANTED can be found.
cmake_minimum_required(VERSION 3.16)
project(Probe LANGUAGES CXX)

if(WANTED STREQUAL "eigen")
  find_package(Eigen3 NO_MODULE REQUIRED)
elseif(WANTED STREQUAL "boost")
  find_package(Boost CONFIG REQUIRED COMPONENTS context)
elseif(WANTED STREQUAL "gtest")
  find_package(GTest CONFIG REQUIRED)
  get_target_property(type GTest::gmock_main TYPE)
else()
  find_package(ZLIB REQUIRED)
endif()
