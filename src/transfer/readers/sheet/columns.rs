//! Which column of a sheet holds what.

use std::str::FromStr;

use crate::{
    model::{Error, Result, keywords, text::quote},
    transfer::readers::words::bare,
};

keywords! {
    Holds, "field" {
        Title = "title",
        Id = "id",
        Description = "description",
        Criteria = "criteria",
        Status = "status",
        /// Jira's three stages, which every status belongs to.
        Category = "category",
        Resolution = "resolution",
        Priority = "priority",
        Type = "type",
        Assignee = "assignee",
        Author = "author",
        Created = "created",
        Updated = "updated",
        Started = "started",
        Completed = "completed",
        Cancelled = "cancelled",
        Archived = "archived",
        Due = "due",
        Milestone = "milestone",
        Parent = "parent",
        Labels = "labels",
        Needs = "needs",
        Blocks = "blocks",
        Comment = "comment",
    }
}

/// `Their heading=field`
#[derive(Debug, Clone)]
pub struct ColumnRule {
    pub(super) heading: String,
    holds: Holds,
}

impl FromStr for ColumnRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.rsplit_once('=');
        let (heading, field) = parts.ok_or_else(|| {
            Error::invalid(format!("{} names no field", quote(text)), "write \"Their heading=title\"")
        })?;
        Ok(Self { heading: bare(heading), holds: field.parse()? })
    }
}

/// The headings of each, the likeliest first. A sheet with a Title and a Summary has its description in the second.
const HEADINGS: &[(Holds, &str)] = &[
    (
        Holds::Title,
        "title tasktitle taskname cardname issuetitle subject summary task name issue item action todo ticket titel titre título titulo titolo",
    ),
    (Holds::Id, "issuekey key id taskid issueid ticketid number no nr ref #"),
    (
        Holds::Description,
        "description taskdescription carddescription body details summary notes beschreibung descripción descrição descrizione",
    ),
    (Holds::Criteria, "acceptancecriteria customfieldacceptancecriteria criteria"),
    (Holds::Status, "status state stage column sectioncolumn list listname progress statut estado stato"),
    (Holds::Category, "statuscategory"),
    (Holds::Resolution, "resolution"),
    (Holds::Priority, "priority prio priorität priorité prioridad prioridade"),
    (Holds::Type, "issuetype type tasktype worktype kind"),
    (Holds::Assignee, "assignee assignees assignedto owner responsible"),
    (Holds::Author, "reporter creator author createdby"),
    (Holds::Created, "created createdat createdtime createdon createddate datecreated"),
    (Holds::Updated, "updated updatedat lasteditedtime updatedon lastupdated modified lastmodified"),
    (Holds::Started, "started"),
    (
        Holds::Completed,
        "resolved completed completedat completedon completeddate closed closedat done complete",
    ),
    (Holds::Cancelled, "canceled cancelled"),
    (Holds::Archived, "archived"),
    (Holds::Due, "duedate due dueat dueon deadline"),
    (Holds::Milestone, "milestone projectmilestone"),
    (Holds::Parent, "parentkey parent parentissue parenttask parentid customfieldepiclink"),
    (Holds::Labels, "labels label tags tag"),
    (Holds::Needs, "blockedby blockedbydependencies dependson dependencies needs inwardissuelinkblocks"),
    (Holds::Blocks, "blocks blocking blockingdependencies outwardissuelinkblocks"),
    (Holds::Comment, "comment comments notes"),
];

pub(super) const DATES: [Holds; 6] =
    [Holds::Created, Holds::Updated, Holds::Completed, Holds::Due, Holds::Started, Holds::Archived];

pub(super) struct Columns {
    pub headings: Vec<String>,
    bare_headings: Vec<String>,
    pub holds: Vec<Option<Holds>>,
}

impl Columns {
    pub fn of(row: &csv::StringRecord, rules: &[ColumnRule]) -> Self {
        let headings: Vec<_> = row.iter().map(|cell| cell.trim().to_owned()).collect();
        let bare_headings: Vec<_> = headings.iter().map(|heading| bare(heading)).collect();
        let ruled =
            |heading: &String| rules.iter().find(|rule| rule.heading == *heading).map(|rule| rule.holds);
        let mut holds: Vec<_> = bare_headings.iter().map(ruled).collect();
        for (what, names) in HEADINGS {
            // Jira repeats a heading for each value of a list.
            let is_list = matches!(what, Holds::Labels | Holds::Needs | Holds::Blocks | Holds::Comment);
            let named = names
                .split(' ')
                .flat_map(|name| (0..).zip(&bare_headings).filter(move |(_, heading)| *heading == name));
            let free: Vec<usize> =
                named.map(|(place, _)| place).filter(|place| holds[*place].is_none()).collect();
            free.into_iter()
                .take(if is_list { usize::MAX } else { usize::from(!holds.contains(&Some(*what))) })
                .for_each(|place| holds[place] = Some(*what));
        }
        Self { headings, bare_headings, holds }
    }

    pub fn known(&self) -> usize {
        self.holds.iter().flatten().count()
    }

    pub fn filled(&self) -> usize {
        self.headings.iter().filter(|heading| !heading.is_empty()).count()
    }

    /// The headings that have no field here.
    pub fn spare(&self) -> impl Iterator<Item = &str> {
        self.headings
            .iter()
            .zip(&self.holds)
            .filter(|(heading, holds)| holds.is_none() && !heading.is_empty())
            .map(|(heading, _)| heading.as_str())
    }

    pub fn places(&self, what: Holds) -> impl Iterator<Item = usize> {
        (0..).zip(&self.holds).filter(move |(_, holds)| **holds == Some(what)).map(|(place, _)| place)
    }

    /// `heading` is in lower case, without spaces.
    pub fn named(&self, heading: &str) -> Option<usize> {
        self.bare_headings.iter().position(|known| known == heading)
    }

    /// Each column of people, with the one that has their ids.
    pub fn people_with_ids(&self) -> Vec<(usize, usize)> {
        let pairs =
            ["assignee", "reporter", "creator", "projectlead", "watchers"].into_iter().flat_map(|name| {
                let all = |name: String| {
                    (0..)
                        .zip(&self.bare_headings)
                        .filter(move |(_, known)| **known == name)
                        .map(|(place, _)| place)
                };
                all(name.to_owned()).zip(all(format!("{name}id")))
            });
        pairs.collect()
    }
}
