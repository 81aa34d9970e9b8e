# cmake -S . -B out -DCMAKE_PREFIX_PATH=<the library's folder> && cmake --build out && out/exchange
cmake_minimum_required(VERSION 3.16)
project(exchange C)

find_package(hqc 0.1 REQUIRED)
add_executable(exchange ../exchange.c)
target_link_libraries(exchange PRIVATE hqc::hqc)
