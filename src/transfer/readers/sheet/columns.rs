//! Which column of a sheet holds what.

use crate::transfer::readers::words::bare;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Title,
    Id,
    Description,
    Criteria,
    Status,
    /// Jira's three stages, which every status belongs to.
    Category,
    Resolution,
    Priority,
    Type,
    Assignee,
    Author,
    Created,
    Updated,
    Started,
    Completed,
    Cancelled,
    Archived,
    Due,
    Milestone,
    Parent,
    Labels,
    Needs,
    Blocks,
    Comment,
}

/// The headings of each, the likeliest first. A sheet with a Title and a Summary has its description in the second.
const HEADINGS: &[(Holds, &str)] = &[
    (
        Holds::Title,
        "title summary tasktitle taskname issuetitle subject task name issue item todo ticket titel titre título titulo titolo",
    ),
    (Holds::Id, "issuekey key id taskid issueid ticketid number no nr ref #"),
    (
        Holds::Description,
        "description taskdescription body details summary notes beschreibung descripción descrição descrizione",
    ),
    (Holds::Criteria, "acceptancecriteria customfieldacceptancecriteria criteria"),
    (Holds::Status, "status state stage column list statut estado stato"),
    (Holds::Category, "statuscategory"),
    (Holds::Resolution, "resolution"),
    (Holds::Priority, "priority prio priorität priorité prioridad prioridade"),
    (Holds::Type, "issuetype type tasktype worktype kind"),
    (Holds::Assignee, "assignee assignees assignedto owner responsible"),
    (Holds::Author, "reporter creator author createdby"),
    (Holds::Created, "created createdat createdon createddate datecreated"),
    (Holds::Updated, "updated updatedat updatedon lastupdated modified lastmodified"),
    (Holds::Started, "started"),
    (Holds::Completed, "resolved completed completedat completedon closed closedat done"),
    (Holds::Cancelled, "canceled cancelled"),
    (Holds::Archived, "archived"),
    (Holds::Due, "duedate due dueat dueon deadline"),
    (Holds::Milestone, "milestone projectmilestone"),
    (Holds::Parent, "parentkey parent parentissue parenttask parentid customfieldepiclink"),
    (Holds::Labels, "labels label tags tag"),
    (Holds::Needs, "blockedby dependson dependencies needs inwardissuelinkblocks"),
    (Holds::Blocks, "blocks blocking outwardissuelinkblocks"),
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
    pub fn of(row: &csv::StringRecord) -> Self {
        let headings: Vec<_> = row.iter().map(|cell| cell.trim().to_owned()).collect();
        let bare_headings: Vec<_> = headings.iter().map(|heading| bare(heading)).collect();
        let mut holds = vec![None; headings.len()];
        for (what, names) in HEADINGS {
            // Jira repeats a heading for each value of a list.
            let is_list = matches!(what, Holds::Labels | Holds::Needs | Holds::Blocks | Holds::Comment);
            let named = names
                .split(' ')
                .flat_map(|name| (0..).zip(&bare_headings).filter(move |(_, heading)| *heading == name));
            let free: Vec<usize> =
                named.map(|(place, _)| place).filter(|place| holds[*place].is_none()).collect();
            free.into_iter()
                .take(if is_list { usize::MAX } else { 1 })
                .for_each(|place| holds[place] = Some(*what));
        }
        Self { headings, bare_headings, holds }
    }

    pub fn known(&self) -> usize {
        self.holds.iter().flatten().count()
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
