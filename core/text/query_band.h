#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sluice {

// The labels that a client puts on its work: "key=value;key=value;". Keys ignore case.
class QueryBand {
 public:
  // Throws 22023 for a malformed band, or one with a key twice.
  explicit QueryBand(std::string_view text);

  // Adds the pairs of `other`, whose values win.
  void merge(const QueryBand& other);
  std::optional<std::string> value(std::string_view key) const;
  std::string text() const;

 private:
  std::vector<std::pair<std::string, std::string>> pairs_;
};

// Both bands, as the command log shows them: "=T> a=1; =S> b=2;". An empty one is left out.
std::string combined_band(std::string_view transaction, std::string_view session);

// Reads a plain or a combined band. The transaction's value wins.
std::optional<std::string> query_band_value(std::string_view band, std::string_view key);

}  // namespace sluice
