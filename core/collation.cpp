#include "core/collation.h"

#include <absl/strings/ascii.h>
#include <unicode/coll.h>
#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "core/error.h"
#include "core/text/characters.h"
#include "core/text/utf8.h"

namespace sluice {
namespace {

constexpr std::pair<std::string_view, Collation> kFixedNames[] = {
    {"default", Collation::Default}, {"C", Collation::C},
    {"POSIX", Collation::C},         {"ucs_basic", Collation::C},
    {"C.utf8", Collation::Default},  {"case_insensitive", kCaseInsensitive},
};
constexpr std::string_view kIcuSuffix = "-x-icu";

void check(UErrorCode status) {
  if (U_FAILURE(status) != 0) throw SqlError(SqlState::InternalError, "ICU failed: {}", u_errorName(status));
}

icu::StringPiece piece_of(std::string_view text) { return {text.data(), static_cast<std::int32_t>(text.size())}; }

class IcuCollation {
 public:
  IcuCollation(std::string name, const char* locale) : name_(std::move(name)), locale_(locale) {}

  const std::string& name() const { return name_; }
  const icu::Locale& locale() const { return locale_; }
  const icu::Collator& collator() const {
    std::call_once(opened_, [this] {
      UErrorCode status = U_ZERO_ERROR;
      collator_.reset(icu::Collator::createInstance(locale_, status));
      check(status);
    });
    return *collator_;
  }

 private:
  std::string name_;
  icu::Locale locale_;
  mutable std::once_flag opened_;
  mutable std::unique_ptr<icu::Collator> collator_;
};

// In the order of their Collation values, from kCaseInsensitive on.
const std::vector<std::unique_ptr<IcuCollation>>& icu_collations() {
  static const auto collations = [] {
    std::vector<std::unique_ptr<IcuCollation>> all;
    all.push_back(std::make_unique<IcuCollation>("case_insensitive", "und@colStrength=secondary"));
    all.push_back(std::make_unique<IcuCollation>("und-x-icu", "und"));
    std::int32_t count = 0;
    const icu::Locale* locales = icu::Locale::getAvailableLocales(count);
    for (std::int32_t i = 0; i < count; ++i) {
      UErrorCode status = U_ZERO_ERROR;
      const auto tag = locales[i].toLanguageTag<std::string>(status);
      check(status);
      all.push_back(std::make_unique<IcuCollation>(tag + std::string(kIcuSuffix), locales[i].getName()));
    }
    return all;
  }();
  return collations;
}

const IcuCollation& icu_collation(Collation collation) {
  return *icu_collations()[static_cast<std::size_t>(collation) - static_cast<std::size_t>(kCaseInsensitive)];
}

// Takes and returns whether the next letter goes to upper case.
bool change_ascii_case(std::span<char> text, LetterCase to, bool to_upper) {
  for (char& byte : text) {
    const bool flips = static_cast<unsigned char>(byte - (to_upper ? 'a' : 'A')) < 26;
    byte = static_cast<char>(byte ^ (flips ? 0x20 : 0));
    if (to == LetterCase::Title) to_upper = !absl::ascii_isalnum(byte);
  }
  return to_upper;
}

void change_case_with_icu(std::string_view text, LetterCase to, const icu::Locale& locale, std::string& out) {
  icu::UnicodeString wide = icu::UnicodeString::fromUTF8(piece_of(text));
  switch (to) {
    case LetterCase::Lower: wide.toLower(locale); break;
    case LetterCase::Upper: wide.toUpper(locale); break;
    case LetterCase::Title: wide.toTitle(nullptr, locale); break;
  }
  wide.toUTF8String(out);
}

}  // namespace

std::optional<Collation> find_collation(std::string_view name) {
  for (const auto& [known, collation] : kFixedNames) {
    if (known == name) return collation;
  }
  if (!name.ends_with(kIcuSuffix)) return std::nullopt;
  const auto& all = icu_collations();
  const auto found = std::find_if(all.begin(), all.end(), [&](const auto& entry) { return entry->name() == name; });
  if (found == all.end()) return std::nullopt;
  return static_cast<Collation>(found - all.begin() + static_cast<int>(kCaseInsensitive));
}

std::string_view name_of(Collation collation) {
  if (is_icu(collation)) return icu_collation(collation).name();
  return collation == Collation::C ? "C" : "default";
}

std::vector<std::string> collation_names() {
  std::vector<std::string> names;
  for (const auto& [name, collation] : kFixedNames) {
    if (!is_icu(collation)) names.emplace_back(name);
  }
  for (const auto& entry : icu_collations()) names.push_back(entry->name());
  return names;
}

int compare_strings(std::string_view left, std::string_view right, Collation collation) {
  const int by_bytes = left.compare(right);
  if (by_bytes == 0 || !is_icu(collation)) return by_bytes;
  UErrorCode status = U_ZERO_ERROR;
  const int order = icu_collation(collation).collator().compareUTF8(piece_of(left), piece_of(right), status);
  check(status);
  return order == 0 && is_deterministic(collation) ? by_bytes : order;
}

std::string equality_key(std::string_view text, Collation collation) {
  const icu::Collator& collator = icu_collation(collation).collator();
  const icu::UnicodeString wide = icu::UnicodeString::fromUTF8(piece_of(text));
  std::string key(2 * text.size() + 8, '\0');
  for (std::size_t room = 0; key.size() > room;) {
    room = key.size();
    key.resize(collator.getSortKey(wide, reinterpret_cast<std::uint8_t*>(key.data()), static_cast<std::int32_t>(room)));
  }
  return key;
}

void change_case(std::string_view text, LetterCase to, Collation collation, std::string& out) {
  if (is_icu(collation)) {
    change_case_with_icu(text, to, icu_collation(collation).locale(), out);
    return;
  }
  bool to_upper = to != LetterCase::Lower;
  const bool all_ascii = is_ascii(text);
  while (!text.empty()) {
    const std::size_t ascii =
        all_ascii ? text.size() : std::find_if_not(text.begin(), text.end(), absl::ascii_isascii) - text.begin();
    out += text.substr(0, ascii);
    to_upper = change_ascii_case({out.data() + out.size() - ascii, ascii}, to, to_upper);
    if (ascii == text.size()) return;
    std::size_t end = ascii;
    const char32_t given = next_character(text, end);
    const char32_t changed = to_upper ? upper_case(given, collation) : lower_case(given, collation);
    append_character(changed, out);
    if (to == LetterCase::Title) to_upper = !is_in_class(changed, CharacterClass::Alnum, collation);
    text.remove_prefix(end);
  }
}

}  // namespace sluice
