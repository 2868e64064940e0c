#include "sql/literals.h"

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <vector>

#include "binding_support.h"
#include "core/codec.h"

namespace sluice {
namespace {

using Texts = std::vector<std::string>;

ScannedText scan(std::string_view text) {
  ScannedText scanned;
  scan_literals(text, scanned);
  return scanned;
}

Texts literals_of(std::string_view text) {
  Texts texts;
  for (const Literal& literal : scan(text).literals) texts.emplace_back(literal.text);
  return texts;
}

std::string query(const std::string& condition) { return "SELECT FROM t WHERE " + condition; }

// The parameters with which the query of the first condition serves the second; nullopt if it does not.
std::optional<Texts> reuse(const std::string& first, const std::string& second) {
  const std::string cached = query(first);
  const std::string next = query(second);
  EXPECT_EQ(scan(cached).shape, scan(next).shape);
  std::vector<Value> values;
  if (!LiteralGuard(scan(cached).literals, bound(cached)).match(scan(next).literals, {}, values)) return std::nullopt;
  Texts texts;
  for (const Value& value : values) texts.push_back(to_text(value));
  return texts;
}

TEST(LiteralScan, FindsNumbersAndPlainStrings) {
  EXPECT_EQ(literals_of("SELECT -1, .5e-3, 2., 'it''s', date'x'"), (Texts{"1", ".5e-3", "2.", "'it''s'", "'x'"}));
}

TEST(LiteralScan, LeavesEverythingElseInTheShape) {
  EXPECT_EQ(literals_of("SELECT a1, a$2, $3, \"4'\", E'5\\'', $x$ 6 $x$, U&'7', /* 8 /* */ 9 */ 'a'\n'b' -- 1"),
            Texts{});
  EXPECT_EQ(literals_of("'never closed 1"), Texts{});
  EXPECT_NE(scan("SELECT 1").shape, scan("SELECT '1'").shape);
}

TEST(LiteralGuard, GivesComparedLiteralsInTheirColumnsType) {
  EXPECT_EQ(reuse("i = 1 AND 'a' < s", "i = 22 AND 'b''c' < s"), (Texts{"22", "b'c"}));
  EXPECT_EQ(reuse("n BETWEEN -1 AND 2.5", "n BETWEEN -7 AND 1e2"), (Texts{"-7", "100"}));
  EXPECT_EQ(reuse("d IN ('2020-01-01', date '2020-01-02')", "d IN ('20210304', date 'epoch')"),
            (Texts{"2021-03-04", "1970-01-01"}));
}

TEST(LiteralGuard, RefusesALiteralOfAnotherClass) {
  EXPECT_EQ(reuse("i = 1", "i = 1.5"), std::nullopt);
  EXPECT_EQ(reuse("i = 1", "i = 2147483648"), std::nullopt);
  EXPECT_EQ(reuse("i = -1", "i = -2147483648"), Texts{"-2147483648"});
  EXPECT_EQ(reuse("i = '1'", "i = 'x'"), std::nullopt);
}

TEST(LiteralGuard, PinsAllOtherLiterals) {
  for (const std::string form :
       {"i = # + 1", "# = 1", "i = - #", "i = -(#)", "# BETWEEN i AND 9", "# IN (i, 9)", "i = 1 LIMIT #",
        "n = '#'::int", "s = '#'::varchar(1)", "i + # = i", "i BETWEEN SYMMETRIC # AND 9"}) {
    const auto with = [&](const char* digit) { return std::string(form).replace(form.find('#'), 1, digit); };
    EXPECT_EQ(reuse(with("1"), with("2")), std::nullopt) << form;
    EXPECT_NE(reuse(with("1"), with("1")), std::nullopt) << form;
  }
}

TEST(LiteralGuard, NumbersLiftedLiteralsAfterInferredParameters) {
  const BoundQuery result = bound(query("i = 7 AND s = $1"));
  EXPECT_EQ(result.parameter_types, std::vector<Type>{types::Text});
  const Plan& filter = result.plan->input();
  EXPECT_EQ(conjuncts(filter->as<Filter>()->predicate).front()->arguments.back()->index, 1U);
}

TEST(Binding, IsNotCacheableWhenALiteralReadsTheClock) {
  EXPECT_FALSE(bound(query("d < 'Today'")).cacheable);
  EXPECT_TRUE(bound(query("s < 'Today' AND d < current_date")).cacheable);
}

}  // namespace
}  // namespace sluice
