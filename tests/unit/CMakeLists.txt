find_package(GTest REQUIRED)

# One test program per layer, from the folder of its name.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(layer IN LISTS folders)
  if(TARGET sluice_${layer})
    file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
    add_executable(${layer}_test ${sources})
    target_link_libraries(${layer}_test PRIVATE sluice_${layer} GTest::gtest_main)
    add_test(NAME ${layer} COMMAND ${layer}_test)
  endif()
endforeach()
