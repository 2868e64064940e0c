#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What can be told of an XPath expression from its tokens.
namespace sluice::xml {

struct NameTest {
  std::string prefix;
  std::string name;           // or *
  bool at_any_depth = false;  // it comes after //
};

inline constexpr std::size_t kMaxSimpleSteps = 63;

// The steps of a path that has nothing but names of elements between its slashes.
std::optional<std::vector<NameTest>> simple_steps(std::string_view path);

// The names of elements anywhere in a path.
std::vector<NameTest> element_names(std::string_view path);

// Why XMLTABLE needs the whole document, if it does. It does not when the row path is simple, and each column reads
// only its row or an attribute of an element around it.
std::optional<std::string> obstacle_to_streaming(std::string_view row_path,
                                                 std::span<const std::string_view> column_paths);

}  // namespace sluice::xml
