cmake_minimum_required(VERSION 3.18)
project(poll-leader LANGUAGES CXX)

find_package(ksettle REQUIRED)
find_package(Threads REQUIRED)

add_executable(poll-leader main.cpp)
target_compile_features(poll-leader PRIVATE cxx_std_17)
target_link_libraries(poll-leader PRIVATE ksettle::ksettle Threads::Threads)
