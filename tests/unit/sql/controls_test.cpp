#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "binding_support.h"
#include "sql/fingerprint.h"
#include "sql/hints.h"
#include "sql/redaction.h"

namespace sluice {
namespace {

using Texts = std::vector<std::string>;

// Tables are numbered from 1 in the order of the text: "12" is a target of two, and "(1 2)" their join.
std::string describe(const HintTarget& target) {
  if (!target.parts.empty()) return '(' + describe(target.parts[0]) + ' ' + describe(target.parts[1]) + ')';
  std::string text;
  for (const std::uint32_t table : target.tables) text += std::to_string(table);
  return text;
}

// For each hint, its problem or its targets.
Texts hints_of(const std::string& text, std::string_view attached = {}) {
  Texts outcomes;
  for (const Hint& hint : bound(text, attached).hints) {
    std::string& outcome = outcomes.emplace_back(hint.problem);
    for (const HintTarget& target : hint.targets) outcome += (outcome.empty() ? "" : " ") + describe(target);
  }
  return outcomes;
}

SetStatement set_of(std::string_view text) { return *parse_sql(text).at(0).as<SetStatement>(); }

TEST(Hints, AfterSelectNameTheItemsOfTheirBlock) {
  EXPECT_EQ(hints_of("SELECT /*+ JOIN_ORDER(c, (x, \"B\")) REPLICATED(c, (x, \"B\")) */ DISTINCT ON (1) (1) FROM a x "
                     "JOIN \"B\" ON true, c"),
            (Texts{"(3 (1 2))", "3 (1 2)"}));
  EXPECT_EQ(hints_of("SELECT 1; WITH w AS (SELECT /*+ join_order(b, a) */ 1 FROM a, b) SELECT /*+ PARTITIONED(w, c) */ "
                     "1 FROM c, w"),
            (Texts{"(2 1)", "12 3"}));
}

TEST(Hints, ElsewhereMeanWhatFollowsThem) {
  EXPECT_EQ(hints_of("SELECT FROM /*+ MAKEIND */ s.a JOIN /*+ MAKEDEP, OPTIONAL */ (SELECT FROM b, c) t ON true"),
            (Texts{"1", "23", "23"}));
  EXPECT_EQ(hints_of("SELECT FROM /*+ PRESERVE */ (a CROSS JOIN (b CROSS JOIN c)) CROSS JOIN d"), Texts{"(1 (2 3))"});
  EXPECT_EQ(
      hints_of("SELECT FROM a WHERE i NOT IN /*+ MJ */ (SELECT b.i FROM b, c) AND /*+ NO_UNNEST */ EXISTS (TABLE d)"),
      (Texts{"23", "4"}));
}

TEST(Hints, CarryTheirArguments) {
  const std::vector<Hint> hints =
      bound("EXPLAIN /*+ CACHE(TTL:60000) */ SELECT FROM /*+ MAKEDEP(MAX:5000) */ a, /*+ MAKEDEP(JOIN) */ b").hints;
  ASSERT_EQ(hints.size(), 3U);
  EXPECT_EQ(hints[0].problem, "");
  EXPECT_EQ(hints[0].amount, 60000);
  EXPECT_EQ(hints[1].text, "MAKEDEP(MAX:5000)");
  EXPECT_EQ(hints[1].amount, 5000);
  EXPECT_TRUE(hints[2].ships_join);
}

TEST(Hints, SayWhyTheyAreIgnored) {
  EXPECT_EQ(hints_of("SELECT /*+ JOIN_ORDER(a, b) JOIN_ORDER(a, (b, a)) JOIN_ORDER(a, (b, c)) JOIN_ORDER(a, b, x) FAST "
                     "SET(a, 1) */ 1 FROM a, b, c x"),
            (Texts{"it does not name \"x\"", "it names \"a\" twice", "the query block has no table or alias \"c\"",
                   "expected JOIN_ORDER(a, (b, c)), in nested pairs", "there is no hint \"FAST\"",
                   "it belongs at the very start of the query"}));
  EXPECT_EQ(hints_of("SELECT FROM /*+ PRESERVE MJ MAKEDEP(MAX:x) OPTIONAL( */ a"),
            (Texts{"it belongs before a bracketed join", "it belongs before a subquery, or must name a table",
                   "expected MAKEDEP, MAKEDEP(MAX:keys) or MAKEDEP(JOIN)", "expected no arguments, or one name"}));
  EXPECT_EQ(hints_of("SELECT '/*+ MJ */' /* + MJ */"), Texts{});
}

TEST(Hints, YieldToAnEarlierOneOnTheSameTables) {
  EXPECT_EQ(hints_of("SELECT /*+ REPLICATED(a, b) PARTITIONED(b, a) JOIN_ORDER(a, b) JOIN_ORDER(b, a) */ 1 FROM a, b"),
            (Texts{"1 2", "REPLICATED(a, b) came first", "(1 2)", "JOIN_ORDER(a, b) came first"}));
}

TEST(Hints, ThatAreAttachedFindTheirBlockByName) {
  EXPECT_EQ(hints_of("SELECT FROM a, (SELECT FROM b, c) t", "JOIN_ORDER(c, b) MAKEDEP(t, MAX:9) MJ(z)"),
            (Texts{"(3 2)", "23", "no query block has just these tables"}));
  EXPECT_THROW(check_attached_hints("MAKEDEP"), SqlError);
}

TEST(Hints, GiveTheLastValueOfEachSettingInTheFirstComment) {
  using Settings = std::vector<std::pair<std::string, std::string>>;
  EXPECT_EQ(
      hinted_settings("/*+ SET(A, '1'), SET(b, -2), SET(a, 'it''s') */ /*+ SET(c, on) */ SELECT 1", "SET(d, off)"),
      (Settings{{"d", "off"}, {"b", "-2"}, {"a", "it's"}}));
}

TEST(ExtensionStatements, AreSettingsInOtherSpellings) {
  EXPECT_EQ(set_of("CONTROL QUERY DEFAULT Hash_Joins 'OFF'").values, Texts{"OFF"});
  EXPECT_EQ(set_of("cqd /* c */ SCHEMA RESET").action, SetStatement::Action::Reset);
  EXPECT_TRUE(set_of("cqd a 1").query_default);
  EXPECT_EQ(set_of("SET SHOWPLAN DEBUG").values, Texts{"debug"});
  EXPECT_EQ(set_of("SET pdqpriority = 40").values, set_of("SET PDQPRIORITY 40").values);
  const SetStatement band = set_of("SET QUERY_BAND = 'a=1;b=;' UPDATE FOR TRANSACTION");
  EXPECT_EQ(band.values, Texts{"a=1;b=;"});
  EXPECT_TRUE(band.band && band.band->update && band.band->for_transaction);
  EXPECT_EQ(set_of("SET QUERY_BAND = NONE FOR SESSION").values, Texts{""});
}

TEST(ExtensionStatements, KeepTheirPlaceAmongOthers) {
  const std::vector<Statement> statements = parse_sql("SELECT ';cqd'; CQD a ';'; SHOW PLAN; SET NOEXEC ON");
  ASSERT_EQ(statements.size(), 4U);
  EXPECT_EQ(statements[1].as<SetStatement>()->values, Texts{";"});
  EXPECT_EQ(statements[2].as<ShowStatement>()->name, "plan");
  EXPECT_EQ(statements[3].as<SetStatement>()->name, "noexec");
  for (const char* bad : {"CQD a", "CQD a 'b' 'c'", "CONTROL a 'b'", "SET QUERY_BAND = 'a' FOR ever", "SET NOEXEC"}) {
    EXPECT_THROW(parse_sql(bad), SqlError) << bad;
  }
}

TEST(Fingerprint, IgnoresLiteralsAndSpelling) {
  const std::string fingerprint = fingerprint_of("SELECT a FROM t WHERE b IN (1, 2) AND c = 'x'");
  EXPECT_EQ(fingerprint_of("select A /* c */ from T\nwhere b in (7) and c=$1;"), fingerprint);
  EXPECT_EQ(fingerprint_of("EXPLAIN (FORMAT JSON) SELECT a FROM t WHERE b IN (1) AND c = E'y'"), fingerprint);
  EXPECT_NE(fingerprint_of("SELECT \"A\" FROM t WHERE b IN (1, 2) AND c = 'x'"), fingerprint);
  EXPECT_EQ(without_literals("SELECT \"a1\", 1.5, $$s$$, 'x' -- y"), "SELECT \"a1\", ?, ?, ?  ");
}

}  // namespace
}  // namespace sluice
