//! Laying out a type's columns: the kernel's come first, and each feature then adds those that the type needs of it.

use npcc_core::lane::Column;
use npcc_core::model::{self, Input, Type};
use npcc_core::program::{Layout, Program, intent};

/// What a feature looks at, and adds its columns to, when a type is added to a world.
pub(crate) struct LayoutBuilder<'a> {
    pub model: &'a model::Behavior,
    pub program: &'a Program,
    /// Setting or clearing the level lays every type out anew.
    pub has_level: bool,
    pub state: Layout,
    inputs: Vec<(Input, Column)>,
    scratch_columns: Column,
}

impl<'a> LayoutBuilder<'a> {
    pub fn new(model: &'a model::Behavior, program: &'a Program, has_level: bool) -> Self {
        let scratch_columns = program.kernel.scratch_columns.max(intent::COLUMNS);
        Self {
            model,
            program,
            has_level,
            state: program.state.clone(),
            inputs: program.inputs.clone(),
            scratch_columns,
        }
    }

    pub fn scratch_columns(&self) -> usize {
        self.scratch_columns as usize
    }

    /// The scratch column to fill for an input, if anything reads it.
    pub fn input(&self, input: Input) -> Option<Column> {
        self.inputs.iter().find(|(candidate, _)| *candidate == input).map(|&(_, column)| column)
    }

    /// The scratch column of an input, which is added if the kernel does not read it.
    pub fn require(&mut self, input: Input) -> Column {
        self.input(input.clone()).unwrap_or_else(|| {
            let column = self.scratch(if input.ty() == Type::Point { 3 } else { 1 });
            self.inputs.push((input, column));
            column
        })
    }

    /// The first of `count` new scratch columns.
    pub fn scratch(&mut self, count: Column) -> Column {
        self.scratch_columns += count;
        self.scratch_columns - count
    }
}
