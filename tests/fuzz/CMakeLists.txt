# fuzz_<name> from <name>.cpp, linked with no more than the layer that it tries.
function(sluice_fuzz_target name layer)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE sluice_${layer})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

sluice_fuzz_target(values core)
sluice_fuzz_target(configuration catalog)
sluice_fuzz_target(hints sql)
sluice_fuzz_target(sql sql)
sluice_fuzz_target(capabilities pushdown)
sluice_fuzz_target(files connectors)
sluice_fuzz_target(wire gateway)
