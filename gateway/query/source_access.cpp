#include "gateway/query/source_access.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <string>

#include "gateway/session/session.h"
#include "planner/physical_plan.h"

namespace sluice {
namespace {

// A comment to put before SQL for a source; empty unless tag_source_queries is on.
std::string source_tag(Request& request) {
  const SettingsDigest& digest = request.digest();
  if (!digest.tags_source_queries) return {};
  std::string tag = fmt::format("/* sluice request={}", request.record().id());
  if (!digest.band.empty()) tag += " band=";
  // Any other character could end the comment, or mean something to a driver that looks for quotes and parameters.
  for (const char character : digest.band) {
    const auto byte = static_cast<unsigned char>(character);
    const bool is_plain =
        absl::ascii_isalnum(byte) || std::string_view(" =>;_.,-").find(character) != std::string::npos;
    tag += is_plain ? std::string(1, character) : fmt::format("%{:02X}", byte);
  }
  return tag + " */ ";
}

}  // namespace

AccessOptions access_options(Request& request) {
  const SettingsDigest& digest = request.digest();
  return {.observer = &request.record(),
          .user = &request.user(),
          .transaction = &request.session().transaction().sources(),
          .holds_snapshots = digest.holds_snapshots,
          .write_level = digest.holds_snapshots ? write_level(digest.settings) : std::nullopt,
          .tag = source_tag(request),
          .fetch_rows = digest.fetch_rows};
}

std::optional<Isolation> write_level(const Settings& settings) {
  constexpr std::string_view kOwnSetting = "isolation_level_for_updates";
  const std::string& level = settings.text(settings.is_set(kOwnSetting) ? kOwnSetting : "transaction_isolation");
  if (settings.flag("transaction_read_only") || level == "read uncommitted") return std::nullopt;
  if (level == "read committed") return Isolation::ReadCommitted;
  return level == "repeatable read" ? Isolation::RepeatableRead : Isolation::Serializable;
}

bool reads_source(const PhysicalPlan& plan, const Source& source) {
  return std::any_of(plan.sources.begin(), plan.sources.end(),
                     [&](const SourceUse& use) { return use.source->name == source.name; });
}

}  // namespace sluice
