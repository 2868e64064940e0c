find_package(benchmark REQUIRED)

add_executable(kernel_benchmarks main.cpp samples.cpp)
target_link_libraries(kernel_benchmarks PRIVATE sluice_functions benchmark::benchmark nlohmann_json::nlohmann_json)
