# Declares the current folder as the library sluice_<folder>, on top of the layer declared before it.
# Each layer's include root holds only a link to that layer, so including a later layer does not compile.
function(sluice_layer)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(sluice_${name} STATIC ${sources})
  set_target_properties(sluice_${name} PROPERTIES LINKER_LANGUAGE CXX)

  # These save a third of a clean build. Clang goes without, so that clang-tidy finds a missing include.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_precompile_headers(sluice_${name} PRIVATE
      <algorithm> <array> <atomic> <chrono> <cmath> <condition_variable> <deque> <functional> <list> <map> <memory>
      <mutex> <optional> <set> <span> <string> <string_view> <unordered_map> <variant> <vector> <fmt/core.h>)
  endif()

  set(include_root ${CMAKE_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  target_include_directories(sluice_${name} PUBLIC ${include_root})

  get_property(previous GLOBAL PROPERTY SLUICE_LAST_LAYER)
  target_link_libraries(sluice_${name} PUBLIC ${previous} PRIVATE ${ARGN})
  set_property(GLOBAL PROPERTY SLUICE_LAST_LAYER sluice_${name})
endfunction()

# Compiles the files that match `pattern` into `target`, as `std::span<const EmbeddedFile> sluice::<function>()`.
function(sluice_embed target function pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(path IN LISTS files)
    cmake_path(GET path STEM stem)
    cmake_path(GET path EXTENSION extension)
    file(READ ${path} text)
    string(APPEND entries "{\"${stem}\", \"${extension}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "core/embedded_file.h"
namespace sluice {
std::span<const EmbeddedFile> @function@() {
  static const EmbeddedFile files[] = {@entries@};
  return files;
}
}
]])
  target_sources(${target} PRIVATE ${source})
endfunction()
