//! Traits and messages: their declarations, which the IR repeats wherever they are used, and all that reads them.

use std::collections::HashMap;
use std::rc::Rc;

use super::checker::{Checker, all};
use super::expressions::Call;
use super::fields::{Field, MAX_FIELDS, names_and_kinds};
use super::reads::type_of_kind;
use super::values::Value;
use crate::diagnostic::{Code, list};
use crate::json::{Json, Member, Range};
use crate::model::{
    ClaimId, EntityField, Expr, FactKind, Input, MessageId, MessagePart, NodeId, Payload, Scope, Shape, TraitId, Type,
};

/// The most traits in a type, and the most messages.
const MAX_SHAPES: usize = 256;

/// What a type has declared of one of the two kinds.
pub(super) struct Shapes<'j> {
    /// `trait` or `message`, and what each holds.
    what: &'static str,
    holds: &'static str,
    pub table: Vec<Shape>,
    /// One for each shape in the table.
    declarations: Vec<Declaration>,
    /// By name, the first declaration and its index. One with a mistake has none.
    known: HashMap<&'j str, (serde_json::Value, Option<usize>)>,
}

/// A shape as it was first met.
struct Declaration {
    at: Range,
    fields: Rc<[Field]>,
}

/// `entity.as(Trait)`, `event.of(Message)` or `event.sum(Message)`, of which only the fields are values.
#[derive(Clone, Copy)]
pub(super) enum View {
    Trait(NodeId, TraitId),
    Nearest(MessageId),
    Sum(MessageId),
}

type Pick<'j> = for<'a> fn(&'a mut Checker<'j>) -> &'a mut Shapes<'j>;

impl Shapes<'_> {
    pub fn new(what: &'static str, holds: &'static str) -> Self {
        Self { what, holds, table: Vec::new(), declarations: Vec::new(), known: HashMap::new() }
    }
}

impl<'j> Checker<'j> {
    pub fn trait_id(&mut self, json: &'j Json, field: &str) -> Option<TraitId> {
        self.shape(|checker| &mut checker.traits, json, field)
    }

    pub fn message_id(&mut self, json: &'j Json, field: &str) -> Option<MessageId> {
        self.shape(|checker| &mut checker.messages, json, field)
    }

    fn shape(&mut self, shapes: Pick<'j>, json: &'j Json, field: &str) -> Option<usize> {
        let Shapes { what, holds, .. } = *shapes(self);
        let Some(name_json) = json.get(what) else {
            let help = format!("make one with `{what}(\"name\", {{ ... }})`, and pass what that returns");
            let error = self.reader.unexpected(json, &format!("a {what}"));
            return self.fail(error.help(help), field);
        };
        let (name, written) = (self.name(name_json, field)?, json.to_serde());
        let first = match shapes(self).known.get(name) {
            Some((first, id)) if *first == written || id.is_none() => return *id,
            first => first.and_then(|&(_, id)| id),
        };
        let read = self.shape_fields(json, field, what, holds);
        if let Some(first) = first {
            if shapes(self).table[first].fields == names_and_kinds(&read?) {
                return Some(first);
            }
            let other = shapes(self).declarations[first].at;
            let error = self.at(Code::TraitConflict, json, format!("two different {what}s are named {name}"));
            let help = format!("declare the {what} once, in a module of its own, and import it");
            return self.fail(error.related(self.span(other), "the other").help(help), field);
        }
        let id = read.and_then(|fields| {
            if shapes(self).table.len() == MAX_SHAPES {
                let message = format!("a type can use at most {MAX_SHAPES} {what}s");
                return self.fail(self.at(Code::TooLarge, json, message), field);
            }
            let shapes = shapes(self);
            shapes.table.push(Shape { name: name.to_owned(), fields: names_and_kinds(&fields) });
            shapes.declarations.push(Declaration { at: json.range, fields: fields.into() });
            Some(shapes.table.len() - 1)
        });
        shapes(self).known.insert(name, (written, id));
        id
    }

    fn shape_fields(&mut self, json: &'j Json, field: &str, what: &str, holds: &str) -> Option<Vec<Field>> {
        let object = self.reader.object(json, field, &[what, holds])?;
        let Some(json) = object.get(holds) else { return Some(Vec::new()) };
        let members = self.declarations_up_to(json, field, MAX_FIELDS, &format!("{holds} in a {what}"))?;
        let mut fields = all(members.iter().map(|member| {
            let field = &format!("{field}.{}", member.key);
            let kind = match what {
                "trait" => self.public_fact(member, field)?,
                _ => self.plain_kind(member, field, "a message's field")?,
            };
            Some(self.declare_field(member, kind))
        }))?;
        fields.sort_by(|a, b| a.name.cmp(&b.name));
        Some(fields)
    }

    fn public_fact(&mut self, member: &'j Member, field: &str) -> Option<FactKind> {
        if member.value.get("scope").is_some() {
            let error = self.at(Code::InvalidDeclaration, &member.value, "a trait's fact cannot be shared");
            return self.fail(error.help("every type that declares a shared fact can read it already"), field);
        }
        self.fact(member, field).map(|(kind, _)| kind)
    }

    /// The type's `traits`, whose facts become its first.
    pub fn own_traits(&mut self, json: &'j Json, field: &str) -> Option<Vec<TraitId>> {
        let mut own = Vec::new();
        let listed = self.each(json, field, |checker, json, field| {
            let id = checker.trait_id(json, field)?;
            if !own.contains(&id) {
                let members = json.get("facts").and_then(Json::as_object).unwrap_or_default();
                all(members.iter().map(|member| checker.adopt(&own, id, member, field)))?;
                own.push(id);
            }
            Some(())
        });
        self.has_unread_traits = listed.is_none();
        self.fact_names.unreadable |= self.has_unread_traits;
        Some(own)
    }

    fn adopt(&mut self, earlier: &[TraitId], id: TraitId, member: &'j Member, field: &str) -> Option<()> {
        let (traits, name) = (&self.traits.table, &*member.key);
        if let Some(fact) = self.fact_names.position(name)
            && let Some(&other) = earlier.iter().find(|&&other| traits[other].position(name).is_some())
        {
            let message = format!("the traits {} and {} both have a fact {name}", traits[other].name, traits[id].name);
            let first = self.fact_names.declared[fact].at;
            let error = self.at_range(Code::TraitConflict, member.key_range, message);
            let help = "rename one of them: a trait's facts are the type's own, by name";
            return self.fail(error.related(self.span(first), "the other").help(help), field);
        }
        let kind = traits[id].fields[traits[id].position(name)?].1.clone();
        self.add_fact(member, Some((kind, Scope::Own)));
        self.fact_names.declared.last_mut()?.used = true;
        Some(())
    }

    /// A trait's fact that the type declares again, which must keep its kind.
    pub fn redeclare(&mut self, fact: usize, member: &'j Member, (kind, scope): (FactKind, Scope), field: &str) {
        let is_alike = match (&self.facts[fact].kind, &kind) {
            (FactKind::Number { whole: a, .. }, FactKind::Number { whole: b, .. }) => a == b,
            (FactKind::Enum { members: a, .. }, FactKind::Enum { members: b, .. }) => a == b,
            (a, b) => type_of_kind(a) == type_of_kind(b),
        };
        if is_alike && scope == Scope::Own {
            self.facts[fact].kind = kind;
            self.fact_names.declared[fact].json = &member.value;
            return;
        }
        let message = format!("{} belongs to a trait, which declares it as another kind", member.key);
        let error = self
            .at(Code::TraitConflict, &member.value, message)
            .related(self.span(self.fact_names.declared[fact].json.range), "the trait's declaration")
            .help("only its default, its rate and its bounds may differ");
        self.fact_names.declared[fact].broken = true;
        self.report(error, field);
    }

    pub fn claim_id(&mut self, json: &'j Json, field: &str) -> Option<ClaimId> {
        self.intern(|checker| &mut checker.claims, json, field)
    }

    /// One of [`crate::vocabulary::ENTITY_READS`].
    pub fn entity_read(&mut self, entity: NodeId, call: &Call<'j>, field: &str) -> Option<Value<'j>> {
        let is_method = matches!(call.name, "has" | "as" | "claims");
        self.called_rightly(call, is_method, field)?;
        let mut argument = |param: &str| {
            let signature = || format!(".{}({param})", call.name);
            self.no_extra_arguments(call, 1, signature, field)?;
            self.required_argument(call, 0, &format!("a {param}"), signature, field)
        };
        let (read, ty) = match call.name {
            "yaw" => (EntityField::Yaw, Type::Number),
            "light" => (EntityField::Light, Type::Number),
            "claims" => (EntityField::Claims(argument("name").and_then(|it| self.claim_id(it, field))?), Type::Number),
            _ => {
                let id = argument("trait").and_then(|it| self.trait_id(it, field))?;
                if call.name == "as" {
                    return Some(Value::View(View::Trait(entity, id)));
                }
                (EntityField::Has(id), Type::Bool)
            }
        };
        Some(Value::Node(self.node(Expr::Of(entity, read), ty, call.json.range)))
    }

    pub fn view_field(&mut self, view: View, call: &Call<'j>, field: &str) -> Option<NodeId> {
        let (shapes, id) = match view {
            View::Trait(_, id) => (&self.traits, id),
            View::Nearest(id) | View::Sum(id) => (&self.messages, id),
        };
        let (shape, declared) = (&shapes.table[id], &shapes.declarations[id]);
        let Some(index) = shape.position(call.name) else {
            let known = shape.fields.iter().map(|(name, _)| name.as_str());
            let message =
                format!("{} {} has no {} (declared: {})", shapes.what, shape.name, call.name, list(known.clone()));
            let error = self.at(Code::UnknownFact, call.name_json, message).label("not declared");
            let help = self.suggest(call.name, known).unwrap_or_else(|| format!("declare it in the {}", shapes.what));
            return self.fail(error.related(self.span(declared.at), "declared here").help(help), field);
        };
        let Field { ref kind, enumeration, .. } = declared.fields[index];
        let (ty, at) = (type_of_kind(kind), call.json.range);
        self.called_rightly(call, false, field)?;
        let expr = match view {
            View::Trait(entity, id) => Expr::Of(entity, EntityField::Fact(id, index)),
            View::Nearest(id) => Expr::Input(Input::Message(id, MessagePart::Field(index, ty))),
            View::Sum(id) if ty == Type::Number => Expr::Input(Input::Message(id, MessagePart::Sum(index))),
            View::Sum(_) => {
                let message = format!("event.sum adds numbers, and {} is not one", call.name);
                let error = self.at(Code::TypeMismatch, call.name_json, message);
                return self.fail(error.help("read that of the nearest message with `event.of`"), field);
            }
        };
        Some(match enumeration {
            Some(enumeration) => self.enum_node(expr, enumeration, at),
            None => self.node(expr, ty, at),
        })
    }

    /// What to do about `entity.name`, where that is no read of entities.
    pub fn advice_on_trait_fact(&self, name: &str) -> String {
        match self.traits.table.iter().find(|known| known.position(name).is_some()) {
            Some(known) => format!("{name} is a fact of the trait {}: read it with `.as(Trait).{name}`", known.name),
            None => format!(
                "to read another's fact, put it in a trait, as in `const Stats = trait(\"stats\", {{ {name}: t.num() }})`, and read `.as(Stats).{name}`"
            ),
        }
    }

    /// A message with the values in `given`. The fields that it leaves out take their defaults.
    pub fn payload(&mut self, message: MessageId, given: Option<&'j Json>, at: Range, field: &str) -> Option<Payload> {
        let fields = self.messages.declarations[message].fields.clone();
        let values = self
            .field_values(&fields, given, field, |checker, left_out, _| Some(checker.default_node(&left_out.kind, at)));
        Some(Payload { message, values: values? })
    }
}
