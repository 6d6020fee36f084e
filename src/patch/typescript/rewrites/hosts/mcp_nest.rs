//! Moves a NestJS server from `McpModule` to the strategy that replaces it, where it serves only Streamable HTTP.
//!
//! ```diff
//! +@Controller("mcp")
//! +@UseGuards(Key)
//! +class McpHttpController extends McpHttpControllerFor(transport) {}
//!  @Module({
//! -  imports: [McpModule.forRoot({ name, version, transport, guards: [Key] })],
//! -  providers: [Tools],
//! +  controllers: [McpHttpController, Tools],
//! +  providers: [{ provide: MCP_STRATEGY, useValue: strategy }],
//! ```
//!
//! The route is a controller, as it was. One that the transport mounted itself would be outside every guard.

use super::{hold_untried, imports_of, is_from, unknown_entries};
use crate::edit::{Edit, lines};
use crate::lang::typescript::{Call, File, Form, Loading, Node, Value};
use crate::patch::model::rules::{FRAMEWORK_HOLDS_SDK, SDK_DEFAULT_CHANGED};
use crate::patch::typescript::context::{Context, Zod, is_product};
use crate::patch::typescript::rewrites::entry::with_comments;
use crate::patch::typescript::sdk::{CORE, NODE, SERVER};

pub(super) const NAME: &str = "@rekog/mcp-nest";
const COMMON: &str = "@nestjs/common";
const MICROSERVICES: &str = "@nestjs/microservices";

const DECORATORS: [&str; 4] = ["Tool", "Resource", "ResourceTemplate", "Prompt"];
const OTHER_EXPORTS: [&str; 3] = ["McpModule", "McpTransportType", "Context"];
/// The options that the strategy takes as they are, and those that describe the route.
const SERVER_OPTIONS: [&str; 9] =
    ["name", "version", "title", "description", "websiteUrl", "icons", "capabilities", "instructions", "logging"];
const ROUTE_OPTIONS: [&str; 3] = ["transport", "mcpEndpoint", "guards"];

/// A site that holds the package, and why.
type Obstacle<'a> = (Node<'a>, &'static str);

pub(super) fn rewrite(cx: &mut Context<'_>) {
    let imports = imports_of(cx, (NAME, NAME), &[&DECORATORS[..], &OTHER_EXPORTS].concat());
    let mut files: Vec<&File> = imports.iter().map(|load| load.specifier.file()).collect();
    files.dedup();
    let names = files.iter().flat_map(|file| file.spelled("McpModule"));
    let uses: Vec<Node> = names.filter(|name| name.inside("import_specifier").is_none()).collect();
    let root = uses.first().and_then(|name| name.accessed()).filter(|(_, method)| *method == "forRoot");
    let Some(root) = root.and_then(|(access, _)| access.called()).filter(|_| uses.len() == 1) else {
        let sites = if uses.is_empty() { imports.iter().map(|load| load.specifier).collect() } else { uses };
        return sites.into_iter().for_each(|site| hold_untried(cx, NAME, site));
    };
    for file in &files {
        adopt_imports(cx, file);
        // These reach the SDK's server, through which a tool could call the client back.
        let reads = file.spelled("mcpServer").chain(file.spelled("mcpRequest"));
        reads.for_each(|read| hold_untried(cx, NAME, read));
    }
    let classes = capability_classes(cx, &files);
    let mut outcomes = vec![move_module(cx, &root, &classes), connect_strategy(cx, root.callee)];
    outcomes.extend(classes.iter().map(|class| make_controller(cx, *class)));
    for (at, message) in outcomes.into_iter().filter_map(Result::err) {
        cx.hold(&FRAMEWORK_HOLDS_SDK, at, message);
    }
    for peer in [SERVER, CORE, NODE, MICROSERVICES] {
        cx.depend(root.node.file().path(), false, peer);
    }
}

/// Lets new names join the file's own import statements, and those that fall out of use leave them.
fn adopt_imports<'a>(cx: &mut Context<'a>, file: &'a File) {
    for module in [NAME, COMMON] {
        for load in file.loads(module).iter().filter(|load| load.module() == module) {
            let Form::Named { list, statement } = load.form else { continue };
            let stays = |entry: Node<'a>| Some((module.to_owned(), entry.key()?.to_owned()));
            cx.changes(file).imports.adopt(load, (list, statement), Loading::AsWritten, stays);
        }
    }
}

fn is_capability<'a>(cx: &Context<'a>, decorator: Node<'a>) -> bool {
    let call = decorator.first().and_then(Node::call);
    call.is_some_and(|call| DECORATORS.iter().any(|name| is_from(cx, call.callee, (NAME, name))))
}

/// The classes that have a tool, a resource or a prompt.
fn capability_classes<'a>(cx: &Context<'a>, files: &[&'a File]) -> Vec<Node<'a>> {
    let decorators = files.iter().flat_map(|file| file.nodes("decorator")).filter(|node| is_capability(cx, *node));
    let mut classes: Vec<_> = decorators.filter_map(|node| node.ancestors().find(|outer| outer.is_class())).collect();
    classes.dedup();
    classes
}

/// The decorators of a class, which stand before its `export` if it has one.
fn decorators_of(class: Node<'_>) -> Vec<Node<'_>> {
    let owners = class.inside("export_statement").into_iter().chain([class]);
    owners.flat_map(Node::children).filter(|child| child.is("decorator")).collect()
}

/// Version 2 finds capabilities only in controllers, and runs Nest's own pipeline around them.
fn make_controller<'a>(cx: &mut Context<'a>, class: Node<'a>) -> Result<(), Obstacle<'a>> {
    const CHANGED: &str = "Version 2 of `mcp-nest` runs this as a controller, which changes what this means.";
    let (file, name) = (class.file(), class.field("name").ok_or((class, CHANGED))?);
    let injectable = match decorators_of(class)[..] {
        [only] if only.text() == "@Injectable()" && class.children().all(|part| !part.is("class_heritage")) => only,
        _ => return Err((name, CHANGED)),
    };
    let mentions = cx.program.files_containing(&[name.text()]).into_iter().filter(|file| is_product(file));
    let mut uses = mentions
        .flat_map(|file| file.spelled(name.text()))
        .filter(|used| *used != name && used.inside("import_specifier").is_none() && used.accessed().is_none());
    if let Some(second) = uses.nth(1) {
        return Err((second, "This class becomes a controller, which cannot be injected or exported."));
    }
    let mut pending = Vec::new();
    for member in class.field("body").into_iter().flat_map(Node::children) {
        if member.is("decorator") {
            pending.push(member);
            continue;
        }
        let decorators = std::mem::take(&mut pending);
        if !decorators.iter().any(|decorator| is_capability(cx, *decorator)) {
            continue;
        }
        let parameters = member.parameters();
        if decorators.len() > 1 || parameters.len() > 2 {
            return Err((member.field("name").unwrap_or(member), CHANGED));
        }
        for (parameter, decorator) in parameters.iter().zip(["Payload", "Ctx"]).filter(|_| parameters.len() == 2) {
            let local = cx.import(file, MICROSERVICES, decorator);
            cx.before(*parameter, format!("@{local}() "));
        }
    }
    // Without the filter, clients would get "Internal server error" for every exception.
    let [controller, filter] = ["McpController", "McpExceptionFilter"].map(|name| cx.import(file, NAME, name));
    let use_filters = cx.import(file, COMMON, "UseFilters");
    cx.release(injectable);
    cx.replace(injectable, format!("@{controller}()\n{}@{use_filters}({filter})", injectable.indentation()));
    Ok(())
}

/// Replaces `McpModule.forRoot(…)`, and lists the capabilities among the module's controllers.
fn move_module<'a>(cx: &mut Context<'a>, root: &Call<'a>, classes: &[Node<'a>]) -> Result<(), Obstacle<'a>> {
    let unreadable = (root.callee, "Write this call, its options and the module's lists out in `@Module({…})`.");
    let (file, options) = (root.node.file(), root.argument(0).and_then(|it| it.of_kind("object")).ok_or(unreadable)?);
    let imports = root.node.inside("array").and_then(|list| list.inside("pair")).ok_or(unreadable)?;
    let module = imports.inside("object").ok_or(unreadable)?;
    let decorator = module.passed().and_then(|(call, _)| call.node.inside("decorator")).ok_or(unreadable)?;
    let statement = decorator.statement().filter(|it| it.inside("program").is_some()).ok_or(unreadable)?;
    let providers = module.property("providers").and_then(|list| list.of_kind("array")).ok_or(unreadable)?;
    let controllers = module.property("controllers").map(|list| list.of_kind("array").ok_or(unreadable)).transpose()?;
    let is_listed = |entry: &Node<'a>, class: Node<'a>| cx.program.values(*entry).contains(&Value::Class(class));
    let listed = |class: &Node<'a>| {
        let elsewhere = "The module that imports `McpModule` does not provide this class.";
        providers.children().find(|entry| is_listed(entry, *class)).ok_or((*class, elsewhere))
    };
    let moved: Vec<Node<'a>> = classes.iter().map(listed).collect::<Result<_, _>>()?;
    let first_moved = *moved.iter().min().ok_or(unreadable)?;

    let Declarations { code, controller, strategy } = declare(cx, options)?;
    cx.edit(file, Edit::insert(with_comments(statement).start, code));
    cx.release(root.callee);
    remove_item(cx, if imports.entry_value().children().count() == 1 { imports } else { root.node });
    let names: Vec<&str> = [controller.as_str()].into_iter().chain(moved.iter().map(|entry| entry.text())).collect();
    match controllers.map(|list| (list, list.first())) {
        Some((_, Some(first))) => cx.before(first, names.join(&first.separator()) + &first.separator()),
        Some((empty, None)) => cx.replace(empty, format!("[{}]", names.join(", "))),
        None => {
            let entry = providers.parent().ok_or(unreadable)?;
            cx.before(entry, format!("controllers: [{}]{}", names.join(", "), entry.separator()));
        }
    }
    let token = cx.import(file, NAME, "MCP_STRATEGY");
    cx.replace(first_moved, file.style().braced(&format!("provide: {token}, useValue: {strategy}")));
    moved.into_iter().filter(|entry| *entry != first_moved).for_each(|entry| remove_item(cx, entry));
    Ok(())
}

/// The code that takes the place of `McpModule`, and the names that it declares.
struct Declarations {
    code: String,
    controller: String,
    strategy: String,
}

fn declare<'a>(cx: &mut Context<'a>, options: Node<'a>) -> Result<Declarations, Obstacle<'a>> {
    let (file, style) = (options.file(), options.file().style());
    for entry in unknown_entries(options, &[&SERVER_OPTIONS[..], &ROUTE_OPTIONS].concat()) {
        hold_untried(cx, NAME, entry);
    }
    let transports = options.property("transport");
    let served = transports.map(|it| it.text().trim_matches(['[', ']', ',', ' ', '\n', '\t']));
    if served != Some("McpTransportType.STREAMABLE_HTTP") {
        let message = "Version 2 of `mcp-nest` drops HTTP+SSE, and starts stdio in another way. If no client needs them, \
            set `transport: McpTransportType.STREAMABLE_HTTP`.";
        return Err((transports.unwrap_or(options), message));
    }
    if cx.package(file).zod == Zod::V3 {
        return Err((options, "Version 2 of `mcp-nest` needs zod 4."));
    }
    transports.into_iter().for_each(|value| cx.release(value));
    let [transport, strategy, controller] =
        ["mcpTransport", "mcpStrategy", "McpHttpController"].map(|name| cx.fresh_name(file, name));
    let [http, strategy_class, base] =
        ["StreamableHttpTransport", "McpStrategy", "McpHttpControllerFor"].map(|name| cx.import(file, NAME, name));
    let kept = options.children().filter(|entry| entry.key().is_some_and(|key| SERVER_OPTIONS.contains(&key)));
    let entries = kept.map(|entry| entry.text().to_owned()).chain([format!("transports: [{transport}]")]);
    let entries: String = entries.map(|entry| format!("{}{entry},\n", style.indent)).collect();
    let path = options.property("mcpEndpoint").map_or(style.string("mcp"), |path| path.text().to_owned());
    let mut decorators = format!("@{}({path})\n", cx.import(file, COMMON, "Controller"));
    if let Some(guards) = options.property("guards") {
        let message = "These guards still apply, but version 2 lists each tool's `securitySchemes` as `noauth`.";
        let finding = cx.finding(&SDK_DEFAULT_CHANGED, guards, message);
        cx.draft.warn(finding.remediation("If a client goes by that, name the tool's scopes with `@ToolScopes`."));
        let each: Vec<&str> = guards.children().map(Node::text).collect();
        let listed = if guards.is("array") { each.join(", ") } else { format!("...({})", guards.text()) };
        decorators += &format!("@{}({listed})\n", cx.import(file, COMMON, "UseGuards"));
    }
    let end = style.semicolon;
    let code = format!(
        "const {transport} = new {http}(){end}\nconst {strategy} = new {strategy_class}({{\n{entries}}}){end}\n\n\
         {decorators}class {controller} extends {base}({transport}) {{}}\n\n"
    );
    Ok(Declarations { code, controller, strategy })
}

/// Starts the strategy just before the one application listens.
fn connect_strategy<'a>(cx: &mut Context<'a>, root: Node<'a>) -> Result<(), Obstacle<'a>> {
    let unclear =
        (root, "Version 2 of `mcp-nest` is connected as a microservice, and no one place for that was found.");
    let is_app = |expr: Node<'a>| is_from(cx, expr, ("@nestjs/core", "NestFactory.create()"));
    let mut starts = cx.program.calls_to("listen");
    starts.retain(|call| is_product(call.node.file()) && call.method().is_some_and(|(app, _)| is_app(app)));
    let [listen] = &starts[..] else { return Err(unclear) };
    let statement = listen.node.inside("await_expression").and_then(|it| it.inside("expression_statement"));
    let (statement, (app, _)) = statement.filter(|it| it.starts_line()).zip(listen.method()).ok_or(unclear)?;
    let is_in_block = statement.inside("statement_block").or(statement.inside("program")).is_some();
    if !is_in_block || cx.program.mentions(&["startAllMicroservices", "platform-fastify"]) {
        return Err(unclear);
    }
    let (file, app, indent) = (statement.file(), app.text(), statement.indentation());
    let (token, class) = (cx.import(file, NAME, "MCP_STRATEGY"), cx.import_type(file, NAME, "McpStrategy"));
    let (options, end) =
        (file.style().braced(&format!("strategy: {app}.get<{class}>({token})")), file.style().semicolon);
    let code = format!(
        "{indent}{app}.connectMicroservice({options}){end}\n{indent}await {app}.startAllMicroservices(){end}\n"
    );
    cx.edit(file, Edit::insert(with_comments(statement).start, code));
    for test in cx.program.calls_to("createNestApplication") {
        let message = "For this application to serve MCP, connect the strategy as the server's own start now does.";
        cx.warn(&FRAMEWORK_HOLDS_SDK, test.callee, message);
    }
    Ok(())
}

/// Deletes an item of a list with its comma, and with its line if it has one.
fn remove_item<'a>(cx: &mut Context<'a>, item: Node<'a>) {
    let text = item.file().text();
    let range = match text[item.end()..].strip_prefix(',') {
        Some(rest) if item.starts_line() => lines::whole_lines(text, item.start()..text.len() - rest.len()),
        Some(rest) => item.start()..text.len() - rest.trim_start_matches(' ').len(),
        None => item.range(),
    };
    cx.take(item.file(), range);
}
