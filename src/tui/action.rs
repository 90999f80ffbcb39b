//! Everything that a key can do, and where.

use crate::model::keywords;

/// Declares each action's name in the config and its usual keys.
macro_rules! actions {
    ($($variant:ident = $name:literal, $keys:literal;)+) => {
        keywords! {
            Action, "action" { $($variant = $name,)+ }
        }

        impl Action {
            /// Separated by spaces. Hints show the first.
            pub fn usual_keys(self) -> &'static str {
                match self {
                    $(Self::$variant => $keys,)+
                }
            }
        }
    };
}

actions! {
    Up = "up", "k up";
    Down = "down", "j down";
    Left = "left", "h left";
    Right = "right", "l right";
    Top = "top", "g home";
    Bottom = "bottom", "G end";
    PageUp = "page_up", "ctrl-u pageup";
    PageDown = "page_down", "ctrl-d pagedown";
    Open = "open", "enter";
    Back = "back", "esc";
    Quit = "quit", "q";
    Help = "help", "?";
    Palette = "palette", ":";
    Undo = "undo", "u";
    Redo = "redo", "ctrl-r";
    Suspend = "suspend", "ctrl-z";
    Jump = "jump", "f";
    Project = "project", "P";
    Memory = "memory", "m";
    Docs = "docs", "D";
    Feed = "feed", "A";
    Insights = "insights", "I";
    Walk = "walk", "t";
    Inbox = "inbox", "i";
    Filter = "filter", "/";
    SavedFilters = "saved_filters", "F";
    Density = "density", "z";
    Limit = "limit", "W";
    Mark = "mark", "space";
    RankUp = "rank_up", "K";
    RankDown = "rank_down", "J";
    New = "new", "n";
    NewInForm = "new_in_form", "N";
    MoveLeft = "move_left", "H shift-left";
    MoveRight = "move_right", "L shift-right";
    Status = "status", "s";
    Edit = "edit", "e";
    EditOutside = "edit_outside", "E";
    Comment = "comment", "c";
    Priority = "priority", "p";
    Type = "type", "T";
    Labels = "labels", "#";
    Assignee = "assignee", "@";
    Due = "due", "d";
    Needs = "needs", "w";
    Parent = "parent", "^";
    HandToAgent = "hand_to_agent", "a";
    StopAgent = "stop_agent", "S";
    Archive = "archive", "x";
    Delete = "delete", "X delete";
    CopyRef = "copy_ref", "y";
    CopyTask = "copy_task", "Y";
    NextTab = "next_tab", "tab";
    PreviousTab = "previous_tab", "shift-tab";
    NextTask = "next_task", "]";
    PreviousTask = "previous_task", "[";
    Role = "role", "r";
    Diff = "diff", "d";
    Restore = "restore", "R";
    SaveFile = "save_file", "S";
    OpenFile = "open_file", "o";
    Pass = "pass", "p";
    Fail = "fail", "f";
    Accept = "accept", "a";
    Reject = "reject", "r";
    Skip = "skip", "s";
    Zoom = "zoom", "z";
    Unblock = "unblock", "U";
    Submit = "submit", "enter";
    Save = "save", "ctrl-s";
    Newline = "newline", "ctrl-j alt-enter";
    Editor = "editor", "ctrl-g";
    KeepBoth = "keep_both", "ctrl-b";
    Discard = "discard", "ctrl-x";
    NextChoice = "next_choice", "down ctrl-n";
    PreviousChoice = "previous_choice", "up ctrl-p";
}

keywords! {
    /// A set of actions that apply together. A screen lists its scopes, and the first to bind a key wins.
    Scope, "scope" {
        Running = "A task that an agent is running on",
        Board = "Board",
        Cards = "The selected or marked tasks",
        Task = "An open task",
        Walk = "The walk",
        Inbox = "The inbox",
        Question = "A question in the inbox",
        Checklist = "A checklist in the inbox",
        Handoff = "A blocked task in the inbox",
        Comments = "Comments",
        Versions = "Plans and docs",
        Links = "Links, activity and findings",
        Files = "Files",
        Memory = "Memory",
        Docs = "Docs",
        Insights = "Insights",
        Reading = "Help and previews",
        Moving = "Getting around",
        Anywhere = "Anywhere",
        Conflict = "A form in conflict",
        Line = "A one-line field",
        Chat = "A comment",
        Form = "Forms",
        Fields = "A form with several fields",
        Text = "A long text",
        Draft = "A form with changes",
        Completing = "Completion",
        Filter = "The filter",
        Search = "Searching memory",
        Picker = "Pickers",
    }
}

pub struct Use {
    pub scope: Scope,
    pub action: Action,
    /// For the hint bar, which shows them in this table's order. Empty keeps it out.
    pub hint: &'static str,
    pub help: &'static str,
}

macro_rules! uses {
    ($($scope:ident { $($action:ident $hint:literal $help:literal,)+ })+) => {
        pub const USES: &[Use] = &[$($(Use { scope: Scope::$scope, action: Action::$action, hint: $hint, help: $help },)+)+];
    };
}

uses! {
    Running {
        StopAgent "stop" "Stop the agent's run",
    }
    Board {
        Open "open" "Open the task",
        New "new" "Add a task in one line",
        Filter "filter" "Filter the board as you type",
        MoveLeft "move" "Move to the column on the left",
        MoveRight "move" "Move to the column on the right",
        Priority "priority" "Set the priority",
        HandToAgent "agent" "Hand to the agent",
        Walk "test" "Walk the To-test column",
        Memory "memory" "Open the project's memory",
        Mark "mark" "Mark the card, to act on several at once",
        NextTask "" "The card that was below, before this one moved",
        PreviousTask "" "The card that was above, before this one moved",
        RankUp "" "Move the card up its column",
        RankDown "" "Move the card down its column",
        NewInForm "" "Add a task with the full form",
        SavedFilters "" "Use a saved filter",
        Density "" "Switch between roomy and compact cards",
        Limit "" "Limit the cards in this column",
        Back "" "Clear the marks, then the filter",
    }
    Walk {
        Pass "pass" "Pass the criterion, and go to the next",
        Fail "fail" "Fail the criterion, with a note",
        Accept "accept" "Accept the task",
        Reject "send back" "Send the task back, with the failures",
        Skip "skip" "Skip to the next task",
        Undo "undo" "Take back your last mark or decision",
        Diff "diff" "Show what its branch changes",
        Open "details" "Open the whole task",
        PreviousTask "" "Back to the task before",
        Left "" "The screenshot before",
        Right "" "The next screenshot",
        Zoom "" "Fill the screen with the screenshot",
        OpenFile "" "Open the screenshot in another program",
    }
    Inbox {
        Open "open" "Open the task, or test it",
    }
    Question {
        Open "answer" "Answer the question",
        OpenFile "task" "Open its task",
    }
    Checklist {
        Mark "tick" "Tick or untick the item",
        Open "" "Tick or untick the item",
    }
    Handoff {
        Unblock "unblock" "Return the task to To do",
    }
    Comments {
        Open "unfold" "Fold or unfold the comment",
        Role "role" "Show only one role's comments",
        Delete "" "Delete the comment",
    }
    Versions {
        Diff "diff" "Show the changes from the version before, or the text",
        Mark "compare" "Compare other versions with this one",
        Edit "edit" "Edit as a new version",
        Restore "restore" "Make this version the newest again",
        New "new" "Write a new one",
        Delete "" "Delete it with all its versions",
    }
    Links {
        Open "go to" "Open the task on this line",
    }
    Files {
        Open "preview" "Preview a text file",
        New "add" "Attach a file",
        SaveFile "save" "Save the file",
        OpenFile "open" "Open the file in another program",
        Delete "" "Delete the file",
    }
    Memory {
        Left "tag" "The tag before",
        Right "tag" "The next tag",
        Filter "search" "Search the entries",
        New "new" "Add an entry",
        Edit "edit" "Edit the entry",
        Delete "delete" "Delete the entry",
    }
    Docs {
        Left "doc" "The doc before",
        Right "doc" "The next doc",
    }
    Insights {
        Left "period" "A shorter period",
        Right "period" "A longer period",
    }
    Task {
        NextTab "next tab" "The next tab",
        PreviousTab "" "The tab before",
        PreviousTask "task" "The task above on the board",
        NextTask "task" "The task below on the board",
        MoveLeft "move" "Move to the column on the left",
        MoveRight "move" "Move to the column on the right",
    }
    Cards {
        Edit "edit" "Edit in a form",
        Comment "comment" "Write a comment",
        Labels "label" "Add or remove a label",
        Assignee "assign" "Set the assignee",
        Archive "archive" "Archive, or bring back",
        HandToAgent "" "Hand to the agent",
        StopAgent "" "Stop the agent's run",
        Priority "" "Set the priority",
        Status "" "Move to any column",
        Type "" "Set the type",
        Due "" "Set the due date",
        Needs "" "Add or remove a dependency",
        Parent "" "Set the parent",
        Delete "" "Delete",
        EditOutside "" "Edit the description in $EDITOR",
        CopyRef "" "Copy the ref",
        CopyTask "" "Copy as Markdown",
    }
    Reading {
        Down "scroll" "Scroll down",
        Up "scroll" "Scroll up",
    }
    Moving {
        Down "" "Down",
        Up "" "Up",
        Left "" "Left",
        Right "" "Right",
        PageDown "" "Down half a page",
        PageUp "" "Up half a page",
        Top "" "To the top",
        Bottom "" "To the bottom",
    }
    Anywhere {
        Undo "undo" "Undo your last change",
        Redo "" "Redo it",
        Jump "" "Find a task by number or title",
        Walk "" "Walk the To-test column",
        Inbox "" "Open the inbox",
        Memory "" "Open the project's memory",
        Docs "" "Open the project's docs",
        Feed "" "Open the live activity feed",
        Insights "" "Open the insights",
        Project "" "Switch project",
        Palette "" "List every action",
        Help "" "Show the keys",
        Back "" "Go back",
        Suspend "" "Suspend to the shell",
        Quit "quit" "Quit",
    }
    Conflict {
        Save "save yours" "Save your text over the stored one",
        KeepBoth "keep both" "Add the stored text to yours",
    }
    Completing {
        NextTab "complete" "Take the highlighted completion",
        NextChoice "" "The next completion",
        PreviousChoice "" "The completion before",
    }
    Line {
        Submit "save" "Save",
    }
    Chat {
        Submit "send" "Send",
        Newline "new line" "Start a new line",
        NextTab "role" "Choose the next role",
        PreviousTab "" "Choose the role before",
    }
    Text {
        Save "save" "Save",
        Editor "$EDITOR" "Write it in $EDITOR",
    }
    Fields {
        NextTab "next field" "The next field",
        PreviousTab "" "The field before",
    }
    Form {
        Save "" "Save",
        Back "close" "Close, and keep what you typed for next time",
        Suspend "" "Suspend to the shell",
    }
    Draft {
        Discard "discard" "Close, and forget what you typed",
    }
    Filter {
        Submit "keep" "Keep the filter",
        Back "clear" "Clear the filter",
        Save "save as" "Save the filter under a name",
    }
    Search {
        Submit "keep" "Keep the search",
        Back "clear" "Clear the search",
    }
    Picker {
        Submit "choose" "Choose",
        PreviousChoice "select" "The choice before",
        NextChoice "select" "The next choice",
        Back "cancel" "Cancel",
    }
}
