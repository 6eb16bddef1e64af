//! The modifiers that the command line asks for, in each of the projects that a run meets.

use std::sync::Arc;

use vernacular_rewrite::{OneOff, Pipeline, Selection};

use super::Args;
use crate::{Error, Project, Result};

pub struct Pipelines(Vec<(Arc<Project>, Pipeline)>);

impl Pipelines {
    /// The projects may repeat.
    pub fn new<'a>(args: &Args, met: impl Iterator<Item = &'a Arc<Project>>) -> Result<Self> {
        let mut projects: Vec<&Arc<Project>> = Vec::new();
        for project in met {
            if !projects.iter().any(|known| Arc::ptr_eq(known, project)) {
                projects.push(project);
            }
        }
        let has_codemods =
            |project: &&Arc<Project>| project.pipeline().modifiers().iter().any(|modifier| modifier.codemod);
        if args.codemods && !projects.iter().any(has_codemods) {
            return Err(Error::other("there are no codemods: mark a rule in vernacular.toml with `codemod = true`"));
        }
        let choose = |&project: &&Arc<Project>| Ok((project.clone(), choose(args, project, &projects)?));
        projects.iter().map(choose).collect::<Result<_>>().map(Self)
    }

    pub fn of(&self, project: &Arc<Project>) -> &Pipeline {
        &self.0.iter().find(|(known, _)| Arc::ptr_eq(known, project)).expect("every project was met in the listing").1
    }

    pub fn projects(&self) -> impl Iterator<Item = &Project> {
        self.0.iter().map(|(project, _)| &**project)
    }
}

fn choose(args: &Args, project: &Project, all: &[&Arc<Project>]) -> Result<Pipeline> {
    let pipeline = project.pipeline().clone();
    let matcher = args.pattern.as_deref().map(OneOff::Pattern).or(args.regex.as_deref().map(OneOff::Regex));
    if let (Some(matcher), Some(replace)) = (matcher, &args.replace) {
        return Ok(pipeline.one_off(matcher, replace)?);
    }

    // A name is a mistake only if no project knows it.
    let knows = |project: &Project, name: &String| {
        project.pipeline().modifiers().iter().any(|modifier| modifier.name == *name || modifier.bundle == Some(name))
    };
    let applies = |name: &&String| knows(project, name) || !all.iter().any(|other| knows(other, name));
    let [only, except] =
        [&args.only, &args.except].map(|names| names.iter().filter(applies).cloned().collect::<Vec<_>>());
    if only.is_empty() && !args.only.is_empty() {
        return Ok(Pipeline::empty());
    }
    pipeline.select(&Selection { only, except, codemods: args.codemods }).map_err(Error::Other)
}
