#include "core/time/zone_abbreviations.h"

#include <algorithm>
#include <string>

#include "core/error.h"
#include "core/text/ascii.h"

namespace sluice {
namespace {

constexpr ZoneAbbreviation of_zone(std::string_view name, std::string_view zone) { return {name, {}, false, zone}; }

// In alphabetical order.
// clang-format off
constexpr ZoneAbbreviation kAbbreviations[] = {
    {"acdt", 630, true}, {"acsst", 630, true}, {"acst", 570}, {"act", -300}, {"acwst", 525}, {"adt", -180, true},
    {"aedt", 660, true}, {"aesst", 660, true}, {"aest", 600}, {"aft", 270}, {"akdt", -480, true}, {"akst", -540},
    {"almst", 420, true}, {"almt", 360}, of_zone("amst", "Asia/Yerevan"), {"amt", -240},
    of_zone("anast", "Asia/Anadyr"), of_zone("anat", "Asia/Anadyr"), of_zone("arst", "America/Argentina/Buenos_Aires"),
    of_zone("art", "America/Argentina/Buenos_Aires"), {"ast", -240}, {"awsst", 540, true}, {"awst", 480},
    {"azost", 0, true}, {"azot", -60}, of_zone("azst", "Asia/Baku"), of_zone("azt", "Asia/Baku"), {"bdst", 120, true},
    {"bdt", 360}, {"bnt", 480}, {"bort", 480}, {"bot", -240}, {"bra", -180}, {"brst", -120, true}, {"brt", -180},
    {"bst", 60, true}, {"btt", 360}, {"cadt", 630, true}, {"cast", 570}, {"cct", 480}, {"cdt", -300, true},
    {"cest", 120, true}, {"cet", 60}, {"cetdst", 120, true}, {"chadt", 825, true}, {"chast", 765}, {"chut", 600},
    of_zone("ckt", "Pacific/Rarotonga"), {"clst", -180, true}, of_zone("clt", "America/Santiago"), {"cot", -300},
    {"cst", -360}, {"cxt", 420}, of_zone("davt", "Antarctica/Davis"), {"ddut", 600}, of_zone("easst", "Pacific/Easter"),
    of_zone("east", "Pacific/Easter"), {"eat", 180}, {"edt", -240, true}, {"eest", 180, true}, {"eet", 120},
    {"eetdst", 180, true}, {"egst", 0, true}, {"egt", -60}, {"est", -300}, {"fet", 180}, {"fjst", 780, true},
    {"fjt", 720}, of_zone("fkst", "Atlantic/Stanley"), of_zone("fkt", "Atlantic/Stanley"), {"fnst", -60, true},
    {"fnt", -120}, {"galt", -360}, {"gamt", -540}, of_zone("gest", "Asia/Tbilisi"), of_zone("get", "Asia/Tbilisi"),
    {"gft", -180}, {"gilt", 720}, {"gmt", 0}, of_zone("gyt", "America/Guyana"), {"hkt", 480}, {"hst", -600},
    {"ict", 420}, {"idt", 180, true}, of_zone("iot", "Indian/Chagos"), of_zone("irkst", "Asia/Irkutsk"),
    of_zone("irkt", "Asia/Irkutsk"), {"irt", 210}, {"ist", 120}, {"jayt", 540}, {"jst", 540}, {"kdt", 600, true},
    {"kgst", 360, true}, of_zone("kgt", "Asia/Bishkek"), of_zone("kost", "Pacific/Kosrae"),
    of_zone("krast", "Asia/Krasnoyarsk"), of_zone("krat", "Asia/Krasnoyarsk"), {"kst", 540},
    of_zone("lhdt", "Australia/Lord_Howe"), {"lhst", 630}, {"ligt", 600}, of_zone("lint", "Pacific/Kiritimati"),
    of_zone("lkt", "Asia/Colombo"), of_zone("magst", "Asia/Magadan"), of_zone("magt", "Asia/Magadan"), {"mart", -570},
    of_zone("mawt", "Antarctica/Mawson"), {"mdt", -360, true}, {"mest", 120, true}, {"mesz", 120, true}, {"met", 60},
    {"metdst", 120, true}, {"mez", 60}, {"mht", 720}, {"mmt", 390}, {"mpt", 600}, {"msd", 240, true},
    {"msk", 180, false, "Europe/Moscow"}, {"mst", -420}, {"must", 300, true}, {"mut", 240}, {"mvt", 300}, {"myt", 480},
    {"ndt", -150, true}, {"nft", -210}, of_zone("novst", "Asia/Novosibirsk"), of_zone("novt", "Asia/Novosibirsk"),
    {"npt", 345}, {"nst", -210}, of_zone("nut", "Pacific/Niue"), {"nzdt", 780, true}, {"nzst", 720}, {"nzt", 720},
    of_zone("omsst", "Asia/Omsk"), of_zone("omst", "Asia/Omsk"), {"pdt", -420, true}, {"pet", -300},
    of_zone("petst", "Asia/Kamchatka"), of_zone("pett", "Asia/Kamchatka"), {"pgt", 600}, {"pht", 480},
    {"pkst", 360, true}, {"pkt", 300}, {"pmdt", -120, true}, {"pmst", -180}, {"pont", 660}, {"pst", -480}, {"pwt", 540},
    {"pyst", -180, true}, of_zone("pyt", "America/Asuncion"), {"ret", 240}, {"sadt", 630, true}, {"sast", 120},
    {"sct", 240}, of_zone("sgt", "Asia/Singapore"), {"taht", -600}, {"tft", 300}, {"tjt", 300},
    of_zone("tkt", "Pacific/Fakaofo"), of_zone("tmt", "Asia/Ashgabat"), {"tot", 780}, {"trut", 600}, {"tvt", 720},
    {"uct", 0}, {"ulast", 540, true}, of_zone("ulat", "Asia/Ulaanbaatar"), {"ut", 0}, {"utc", 0}, {"uyst", -120, true},
    {"uyt", -180}, {"uzst", 360, true}, {"uzt", 300}, of_zone("vet", "America/Caracas"),
    of_zone("vlast", "Asia/Vladivostok"), of_zone("vlat", "Asia/Vladivostok"), of_zone("volt", "Europe/Volgograd"),
    {"vut", 660}, {"wadt", 480, true}, {"wakt", 720}, {"wast", 420}, {"wat", 60}, {"wdt", 540, true}, {"wet", 0},
    {"wetdst", 60, true}, {"wft", 720}, {"wgst", -120, true}, {"wgt", -180}, {"xjt", 360},
    of_zone("yakst", "Asia/Yakutsk"), of_zone("yakt", "Asia/Yakutsk"), {"yapt", 600}, {"yekst", 360, true},
    of_zone("yekt", "Asia/Yekaterinburg"), {"z", 0}, {"zulu", 0},
};
// clang-format on

const TimeZone& required_zone(std::string_view name) {
  const TimeZone* zone = TimeZone::find_named(name);
  if (zone == nullptr) throw SqlError(SqlState::InvalidParameterValue, "time zone {} not recognized", quoted(name));
  return *zone;
}

}  // namespace

std::span<const ZoneAbbreviation> zone_abbreviations() { return kAbbreviations; }

ZoneReference::ZoneReference(const ZoneAbbreviation& abbreviation)
    : offset_(abbreviation.minutes.value_or(0) * 60),
      is_dst_(abbreviation.is_dst),
      zone_(abbreviation.zone.empty() ? nullptr : &required_zone(abbreviation.zone)),
      only_while_called_(abbreviation.minutes ? abbreviation.name : std::string_view()) {}

std::optional<ZoneReference> ZoneReference::find_abbreviation(std::string_view lower_case_name) {
  const auto* found = std::partition_point(std::begin(kAbbreviations), std::end(kAbbreviations),
                                           [&](const ZoneAbbreviation& entry) { return entry.name < lower_case_name; });
  if (found == std::end(kAbbreviations) || found->name != lower_case_name) return std::nullopt;
  return ZoneReference(*found);
}

ZoneReference ZoneReference::named(std::string_view name) {
  const std::optional<ZoneReference> abbreviation = find_abbreviation(ascii_lower(name));
  return abbreviation ? *abbreviation : ZoneReference(required_zone(name));
}

int ZoneReference::offset_of_local(std::int64_t local) const {
  if (zone_ == nullptr) return offset_;
  return only_while_called_.empty() ? zone_->offset_of_local(local) : offset_at(zone_->to_instant(local));
}

bool ZoneReference::follows_zone(std::int64_t instant) const {
  if (zone_ == nullptr) return false;
  return only_while_called_.empty() || ascii_lower(zone_->at(instant).abbreviation) == only_while_called_;
}

}  // namespace sluice
