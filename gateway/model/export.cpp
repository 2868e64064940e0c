#include "gateway/model/export.h"

#include <re2/re2.h>

#include <nlohmann/json.hpp>

#include "catalog/config_node.h"
#include "catalog/json_file.h"
#include "catalog/model_json.h"
#include "catalog/server_sources.h"
#include "catalog/source_url.h"
#include "catalog/text_file.h"
#include "gateway/model/definitions.h"

namespace sluice {
namespace {

using Json = nlohmann::json;

bool is_variable(const std::string& text) { return RE2::FullMatch(text, R"(\$\{\w+\})"); }

// Moves secrets into files that outlast later changes to the definitions.
class SecretMover {
 public:
  explicit SecretMover(const Config& config) : config_(config) {}

  // `place` names the object, and so its file.
  void clean(Json& object, const std::string& place) const {
    if (!object.is_object()) return;
    const Json members = object;
    for (const auto& [key, value] : members.items()) {
      if (!value.is_string()) {
        clean(object[key], place + percent_encoded(key) + '.');
      } else if (key.ends_with("password") && !is_variable(value)) {
        object.erase(key);
        object[key + "_file"] = file_with(place + percent_encoded(key), expanded(value));
      } else if (key == "password_file" && value.get<std::string>().starts_with(config_.state + "/secrets/")) {
        object[key] = file_with(place + "password", read_secret(value));
      }
    }
  }

  void clean_url(Json& entry, const SourceConfig& source) const {
    std::string url = entry["url"];
    const std::string written = account_of(url).password;
    if (const SourceCredential actual = account_of(source.url); !written.empty() && !is_variable(written)) {
      url = with_account(source.url, actual.user, "");
      if (!entry.contains("password_file"))
        entry["password_file"] = file_with("sources." + percent_encoded(source.name) + ".password", actual.password);
    }
    // What else looks like a secret has no file to go to.
    RE2::GlobalReplace(&url, R"((?i)(\w*(?:pwd|password|token|secret)\w*)=(?:\{[^}]*\}|[^$;&][^;&]*))", R"(\1=${\1})");
    entry["url"] = url;
  }

 private:
  std::string expanded(const Json& value) const { return ConfigNode::from_text(value.dump(), config_.path).text(); }

  std::string file_with(const std::string& name, const std::string& secret) const {
    return json_text(write_secret(config_.state + "/exported", name, secret));
  }

  const Config& config_;
};

// The file's own spelling of a password stays, since it may be a variable.
void keep_password(const Json& original, Json& entry) {
  for (const char* key : {"password", "password_file"}) {
    if (original.is_object() && original.contains(key)) entry[key] = original[key];
  }
}

void add_sources(const Model& model, const Json& defined, Json& sources) {
  for (const auto& entry : model.servers) sources[entry.first] = server_json(entry.first, model);
  for (const auto& [name, parts] : defined.items()) {
    if (!sources.contains(name)) continue;
    if (parts.contains("listed")) sources[name]["listed"] = false;
    if (model.servers.contains(name) || !parts.contains("credentials")) continue;
    Json& credentials = sources[name]["credentials"];
    for (const auto& [role, credential] : parts["credentials"].items()) {
      if (!credentials.contains(role)) credentials[role] = credential;
    }
  }
}

}  // namespace

std::string export_configuration(const std::string& config_path) {
  const Config config = with_stored_definitions(load_config(config_path));
  Json document = parse_json_file(read_text_file(config_path), config_path);
  Json model = model_json(*config.model);
  add_sources(*config.model, model["sources"], document["sources"]);
  model.erase("sources");
  for (const char* key : {"users", "roles"}) {
    if (!document.contains(key) || !model.contains(key)) continue;
    for (const auto& [name, original] : document[key].items()) keep_password(original, model[key][name]);
  }
  document.update(model);

  const SecretMover mover(config);
  for (const auto& source : config.sources) mover.clean_url(document["sources"][source->name], *source);
  for (const char* key : {"users", "roles", "sources", "logins", "console", "balancer"}) {
    if (document.contains(key)) mover.clean(document[key], std::string(key) + '.');
  }
  return document.dump(2) + '\n';
}

}  // namespace sluice
