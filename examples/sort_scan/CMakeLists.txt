# Tune on your device, and save the results beside this file:
#
#   cltune sweep sort --precision u32 --size 1000000 --set order=descending --set payload=u32
#   cltune sweep scan --precision u32 --size 1000000
#   cltune export sort --format json -o sort_results.json
#   cltune export scan --format json -o scan_results.json
#   cmake -B build && cmake --build build && build/sort_scan
#
# The head of main.c has the same without CMake.
cmake_minimum_required(VERSION 3.22)
project(sort_scan LANGUAGES C)

find_package(cltune REQUIRED)
find_package(OpenCL REQUIRED)

add_executable(sort_scan main.c)
set_target_properties(sort_scan PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(sort_scan PRIVATE OpenCL::OpenCL m)
cltune_add_tuned_header(sort_scan PROBLEM sort RESULTS sort_results.json)
cltune_add_tuned_header(sort_scan PROBLEM scan RESULTS scan_results.json)
