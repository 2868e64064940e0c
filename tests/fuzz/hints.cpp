// The input is tried as the hints of a comment, as hints from the configuration, and as a query band.

#include "sql/hints.h"

#include "../unit/sql/binding_support.h"
#include "core/text/query_band.h"
#include "core/text/utf8.h"
#include "target.h"

namespace sluice {

void try_input(std::string_view input) {
  check_utf8(input);
  constexpr std::string_view kRest = "a.i FROM a JOIN b USING (i), (SELECT i FROM c) d WHERE a.n IN (SELECT n FROM e)";
  allow_refusal([&] {
    const std::string band = QueryBand(input).text();
    expect(QueryBand(band).text() == band, "a band's text is a band");
    query_band_value(combined_band(band, band), "a");
  });
  allow_refusal([&] {
    check_attached_hints(input);
    const std::string statement = fmt::format("SELECT {}", kRest);
    hinted_settings(statement, input);
    bound(statement, input);
  });
  if (input.find("*/") != std::string_view::npos) return;
  for (const char* place : {"/*+ {0} */ SELECT {1}", "SELECT /*+ {0} */ {1}",
                            "SELECT {1} OR a.i IN /*+ {0} */ (SELECT 1 FROM /*+ {0} */ f)"}) {
    allow_refusal([&] {
      const std::string statement = fmt::format(fmt::runtime(place), input, kRest);
      hinted_settings(statement);
      bound(statement);
    });
  }
}

}  // namespace sluice
