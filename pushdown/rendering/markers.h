#pragma once

#include <charconv>
#include <string>
#include <string_view>

namespace sluice::pushdown {

// A marker is a kind and a number between two NUL bytes, which no name and no text value can hold.
inline constexpr char kMarkerEdge = '\0';
inline constexpr char kHoleMarker = 'h';
inline constexpr char kParameterMarker = 'p';

inline std::string marker(char kind, std::size_t index) {
  return std::string{kMarkerEdge, kind} + std::to_string(index) + kMarkerEdge;
}

template <class OnText, class OnMarker>
void scan_markers(std::string_view sql, OnText on_text, OnMarker on_marker) {
  for (std::size_t start = sql.find(kMarkerEdge); start != std::string_view::npos; start = sql.find(kMarkerEdge)) {
    on_text(sql.substr(0, start));
    const std::size_t end = sql.find(kMarkerEdge, start + 1);
    std::size_t index = 0;
    std::from_chars(&sql[start + 2], &sql[end], index);
    on_marker(sql[start + 1], index);
    sql.remove_prefix(end + 1);
  }
  on_text(sql);
}

}  // namespace sluice::pushdown
