//! Facts and props.

use std::mem::MaybeUninit;

use npcc_runtime::{Error, Field};

use crate::call::{NpccStatus, Text, give, required};
use crate::loans::{Loan, give_list};
use crate::values::{NpccEntity, NpccField, NpccType, NpccValue, entity};
use crate::world::{self, WorldPtr};

/// A fact or prop, and its name.
#[repr(C)]
pub struct NpccNamedField {
    pub name: Text,
    pub field: NpccField,
}

fn named(loan: &mut Loan<'_>, (name, field): (&str, Field)) -> NpccNamedField {
    NpccNamedField { name: loan.name(name), field: field.to_bits() }
}

/// The handle of a fact, own or shared.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_fact(
    world: WorldPtr,
    npc_type: NpccType,
    name: Text,
    out: Option<&mut MaybeUninit<NpccField>>,
) -> NpccStatus {
    world.enter(|world, _| {
        give(out, || Ok(world.fact(world::npc_type(world, npc_type)?, name.read("name")?)?.to_bits()))
    })
}

/// The handle of a prop. `faction`, `group` and `role` are props of the types that have them.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_prop(
    world: WorldPtr,
    npc_type: NpccType,
    name: Text,
    out: Option<&mut MaybeUninit<NpccField>>,
) -> NpccStatus {
    world.enter(|world, _| {
        give(out, || Ok(world.prop(world::npc_type(world, npc_type)?, name.read("name")?)?.to_bits()))
    })
}

/// Lends all of a type's facts.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_facts(
    world: WorldPtr,
    npc_type: NpccType,
    out: Option<&mut MaybeUninit<*const NpccNamedField>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let facts = world.facts(world::npc_type(world, npc_type)?)?;
        give_list(out, count, || Ok(loans.renew().list(facts, named)))
    })
}

/// Lends all of a type's props.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_props(
    world: WorldPtr,
    npc_type: NpccType,
    out: Option<&mut MaybeUninit<*const NpccNamedField>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let props = world.props(world::npc_type(world, npc_type)?)?;
        give_list(out, count, || Ok(loans.renew().list(props, named)))
    })
}

/// An NPC's value of a field; a route is lent. For a shared fact, it is the value that it will next read.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_get(
    world: WorldPtr,
    npc: NpccEntity,
    field: NpccField,
    out: Option<&mut MaybeUninit<NpccValue>>,
) -> NpccStatus {
    world.enter(|world, loans| {
        let value = world.get(entity(npc)?, Field::from_bits(field))?;
        give(out, || Ok(NpccValue::lend(&mut loans.renew(), &value)))
    })
}

/// Writes an NPC's fact or prop. A number is floored and bounded as the fact's declaration says. Writing
/// a shared fact writes it for all who share it.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set(
    world: WorldPtr,
    npc: NpccEntity,
    field: NpccField,
    value: Option<&NpccValue>,
) -> NpccStatus {
    world.enter(|world, _| Ok(world.set(entity(npc)?, Field::from_bits(field), required(value, "value")?.read()?)?))
}

/// `npcc_get` for a number.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_get_number(
    world: WorldPtr,
    npc: NpccEntity,
    field: NpccField,
    out: Option<&mut MaybeUninit<f32>>,
) -> NpccStatus {
    world.enter(|world, _| {
        let number = world.get(entity(npc)?, Field::from_bits(field))?.as_number();
        give(out, || Ok(number.ok_or_else(|| Error::WrongType("the field does not hold a number".into()))?))
    })
}

/// `npcc_set` for a number.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_set_number(world: WorldPtr, npc: NpccEntity, field: NpccField, number: f32) -> NpccStatus {
    world.enter(|world, _| Ok(world.set(entity(npc)?, Field::from_bits(field), number)?))
}

/// A faction fact's value, or with a null `faction` a world fact's, as a number.
#[unsafe(no_mangle)]
pub extern "C" fn npcc_shared_fact(
    world: WorldPtr,
    fact: Text,
    faction: Text,
    out: Option<&mut MaybeUninit<f32>>,
) -> NpccStatus {
    world.enter(|world, _| give(out, || Ok(world.shared_fact(fact.read("fact")?, faction.optional("faction")?)?)))
}
