//! Putting the page together from its sources in `../page`, so that it fetches nothing.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

macro_rules! scripts {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../page/", $name)))),*] };
}

const HTML: &str = include_str!("../page/page.html");
const STYLE: &str = concat!(
    include_str!("../page/style.css"),
    include_str!("../page/inspector.css"),
    include_str!("../page/editor/editor.css"),
    include_str!("../page/narrow.css")
);
const SCRIPTS: &[(&str, &str)] = &scripts![
    "actors.ts",
    "address.ts",
    "camera.ts",
    "cast.ts",
    "controls.ts",
    "dealings.ts",
    "dom.ts",
    "editor/commands.ts",
    "editor/draft.ts",
    "editor/dragging.ts",
    "editor/editor.ts",
    "editor/lighting.ts",
    "editor/machine.ts",
    "editor/palette.ts",
    "editor/pointer.ts",
    "editor/settings.ts",
    "editor/store.ts",
    "editor/tree.ts",
    "entrances.ts",
    "facts.ts",
    "graph.ts",
    "inspector.ts",
    "intentions.ts",
    "listing.ts",
    "main.ts",
    "map.ts",
    "rows.ts",
    "scenery.ts",
    "source.ts",
    "timeline.ts"
];

/// The page, which is live unless it is given a replay. That goes in as Base64, where no name can end its element.
pub fn page(replay: &[u8]) -> String {
    let modules = SCRIPTS.iter().map(|(name, source)| {
        let script = npcc_typescript::strip_types(name, source).expect("the page's sources are valid");
        // A module in a data URL has no folder, so its imports go through the import map.
        let folder = name.rfind('/').map_or("", |slash| &name[..=slash]);
        let script =
            script.replace(" from \"./", &format!(" from \"npcc/{folder}")).replace(" from \"../", " from \"npcc/");
        (format!("npcc/{name}"), format!("data:text/javascript;base64,{}", STANDARD.encode(script)).into())
    });
    let imports = serde_json::json!({ "imports": serde_json::Map::from_iter(modules) });
    HTML.replace("<!-- assets -->", &format!("<style>{STYLE}</style><script type=\"importmap\">{imports}</script>"))
        .replace("<!-- recording -->", &STANDARD.encode(replay))
}
